# Stage 4: find the symbols of a - b = c on a 280x280 canvas.
_BASE_: base.yaml
OUTPUT_DIR: output/correctness/subtraction_yolo
MODEL:
  META_ARCHITECTURE: detector
  DETECTOR: yolo_v1
DATASETS:
  TRAIN: [subtraction_canvas_correct_train]
  VAL: [subtraction_canvas_correct_val]
  TEST: [subtraction_canvas_correct_test, subtraction_canvas_random_test]
SOLVER:
  MAX_ITER: 4000
  IMS_PER_BATCH: 8
TEST:
  EVAL_PERIOD: 2000
  IMS_PER_BATCH: 8
