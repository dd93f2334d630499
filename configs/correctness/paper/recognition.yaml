# Stages 2 and 3 with the paper's optimiser. It gives no momentum, batch size or length of training.
_BASE_: ../recognition.yaml
OUTPUT_DIR: output/correctness/paper/recognition
CORRECTNESS:
  CNN:
    DISTORTION: 0
SOLVER:
  OPTIMIZER: sgd
  BASE_LR: 0.0003
  MAX_ITER: 100000
  WEIGHT_DECAY: 0
  WARMUP_FRACTION: 0
  DECAY_START: 1
  CLIP_NORM: 0
  PATIENCE: 10
TEST:
  EVAL_PERIOD: 1000
