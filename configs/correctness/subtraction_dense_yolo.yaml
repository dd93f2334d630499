# Stage 4 with YOLOv1's own head, in which a dense layer predicts the whole grid.
_BASE_: subtraction_yolo.yaml
OUTPUT_DIR: output/correctness/subtraction_dense_yolo
MODEL:
  DETECTOR: dense_yolo_v1
CORRECTNESS:
  TEST_DRAWS: 3
  YOLO:
    DENSE: 512
SOLVER:
  MAX_ITER: 8000
  IMS_PER_BATCH: 16
  BASE_LR: 0.003
  DECAY_START: 0.1
