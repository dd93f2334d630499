# Plain training on a label table, with frozen pretrained features. Set LABELS.FILE.
# The other configs of this folder each change only what makes their method.
OUTPUT_DIR: output/labels/erm
MODEL:
  ENCODER: pretrained
  SCORERS: [nscl, superordinate]
  LOSSES: [answer]
  FALLBACK_DETECTOR: whole_image
  CONCEPTS:
    DIM: 32
CURRICULUM:
  LESSON1:
    FRACTION: 0  # a table's columns already say which words belong together
DATASETS:
  TRAIN: [labels_train]
  VAL: [labels_val]
  TEST: [labels_test]
SOLVER:
  MAX_ITER: 200
  IMS_PER_BATCH: 64
  BASE_LR: 0.001
  WEIGHT_DECAY: 0.1
  DECAY_START: 0.5
TEST:
  IMS_PER_BATCH: 256
