# The superordinate concept learner on your own files. Set FILES.ROOT, and the paths that differ.
OUTPUT_DIR: output/files
FILES:
  VOCABULARY: vocabulary.yaml
  TRAIN: {IMAGES: train/images, BOXES: train/boxes.json, QUESTIONS: train/questions.csv}
  VAL: {IMAGES: val/images, BOXES: val/boxes.json, QUESTIONS: val/questions.csv}
  TEST: {IMAGES: test/images, BOXES: test/boxes.json, QUESTIONS: test/questions.csv}
MODEL:
  ENCODER: crop_cnn
  SCORERS: [nscl, superordinate]
  LOSSES: [answer, hierarchy]
NSCL:
  CROP_CNN:
    MIRROR: false  # a mirror may turn one concept into another, as with b and d
DATASETS:
  TRAIN: [files_train]
  VAL: [files_val]
  TEST: [files_test]
SOLVER:
  MAX_ITER: 800
  IMS_PER_BATCH: 12
  BASE_LR: 0.002
  WARMUP_FRACTION: 0.02
  DECAY_START: 0.5
TEST:
  EVAL_PERIOD: 200
