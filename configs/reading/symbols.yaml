# The reader that `vsa read` uses. Its exercises are generated, and their answers are random.
OUTPUT_DIR: output/reading/symbols
MODEL:
  META_ARCHITECTURE: symbol_reader
DATASETS:
  TRAIN: [exercises_train]
  VAL: []
  TEST: [exercises_test]
SOLVER:
  MAX_ITER: 28000
  IMS_PER_BATCH: 16
  BASE_LR: 0.003
  WEIGHT_DECAY: 0.05
  WARMUP_FRACTION: 0.01
  DECAY_START: 0.5
  AMP: auto
  CHECKPOINT_PERIOD: 500
TEST:
  EVAL_PERIOD: 0
