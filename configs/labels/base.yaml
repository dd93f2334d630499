# What the configs of this folder share. Each of them changes only what makes its method.
MODEL:
  META_ARCHITECTURE: labels
  FALLBACK_DETECTOR: whole_image
  # With scorers, a concept learner takes the estimator's place, and the keys below are its own.
  SCORERS: []
  ENCODER: pretrained
  CONCEPTS:
    DIM: 32
CURRICULUM:
  LESSON1:
    FRACTION: 0  # a table's columns already say which words belong together
DISCOVERY:
  ENABLED: false
DATASETS:
  TRAIN: [labels_train]
  VAL: [labels_val]
  TEST: [labels_test]
SOLVER:  # also for PRETRAINED.FINE_TUNE
  MAX_ITER: 200
  IMS_PER_BATCH: 64
  BASE_LR: 0.001
  WEIGHT_DECAY: 0.1
  DECAY_START: 0.5
TEST:
  IMS_PER_BATCH: 256
