# The line reader that `vsa read` uses: generated lines with random answers, and a narrow context.
OUTPUT_DIR: output/reading/reader
MODEL:
  META_ARCHITECTURE: line_reader
DATASETS:
  TRAIN: [lines_train]
  VAL: [lines_val]
  TEST: [lines_test]
SOLVER:
  MAX_ITER: 12000
  IMS_PER_BATCH: 16
  BASE_LR: 0.004
  WEIGHT_DECAY: 0.05
  WARMUP_FRACTION: 0.03
  DECAY_START: 0.6
  CHECKPOINT_PERIOD: 500
TEST:
  EVAL_PERIOD: 3000
