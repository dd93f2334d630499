# The paper's schedule for YOLOv1: SGD, batches of 100, at most 5 epochs, early stopping.
# It gives no momentum or size of an epoch: here SOLVER.MOMENTUM and CORRECTNESS.TRAIN_DRAWS do.
_BASE_: ../algebra_yolo.yaml
OUTPUT_DIR: output/correctness/paper/algebra_yolo
CORRECTNESS:
  TEST_DRAWS: 10
SOLVER:
  OPTIMIZER: sgd
  BASE_LR: 0.0001
  IMS_PER_BATCH: 100
  MAX_ITER: 16280
  WEIGHT_DECAY: 0
  WARMUP_FRACTION: 0
  DECAY_START: 1
  CLIP_NORM: 0
  PATIENCE: 1
TEST:
  EVAL_PERIOD: 3256
