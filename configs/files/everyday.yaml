# Tunes the model for everyday photographs on your own questions. Set FILES.ROOT.
_BASE_: shipped://everyday/model.yaml
OUTPUT_DIR: output/everyday
FILES:
  TRAIN: {IMAGES: train/images, QUESTIONS: train/questions.csv}
  VAL: {IMAGES: val/images, QUESTIONS: val/questions.csv}
  TEST: {IMAGES: test/images, QUESTIONS: test/questions.csv}
DATASETS:
  TRAIN: [files_train]
  TEST: [files_test]
SOLVER:
  MAX_ITER: 100
  IMS_PER_BATCH: 16  # questions
  BASE_LR: 0.01
  WEIGHT_DECAY: 0.0
