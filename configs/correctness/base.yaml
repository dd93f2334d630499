# The fast schedule that every config of the correctness paper shares.
SOLVER:
  BASE_LR: 0.01
  WEIGHT_DECAY: 0.05
  WARMUP_FRACTION: 0.05
  DECAY_START: 0.4
  CHECKPOINT_PERIOD: 1000
  KEEP_BEST: true
  PATIENCE: 4
TEST:
  EVAL_PERIOD: 500
