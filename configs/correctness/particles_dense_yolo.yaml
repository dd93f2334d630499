# Experiment III with YOLOv1's own head, in which a dense layer predicts the whole grid.
_BASE_: particles_yolo.yaml
OUTPUT_DIR: output/correctness/particles_dense_yolo
MODEL:
  DETECTOR: dense_yolo_v1
CORRECTNESS:
  TEST_DRAWS: 3
  YOLO:
    CHANNELS: [16, 32]
    KERNELS: [5, 4]
    STRIDES: [5, 2]
    DENSE: 512
SOLVER:
  MAX_ITER: 2500
  IMS_PER_BATCH: 32
  BASE_LR: 0.002
TEST:
  EVAL_PERIOD: 1250
  IMS_PER_BATCH: 32
