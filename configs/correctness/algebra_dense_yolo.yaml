# Experiment II with YOLOv1's own head, in which a dense layer predicts the whole grid.
_BASE_: subtraction_dense_yolo.yaml
OUTPUT_DIR: output/correctness/algebra_dense_yolo
DATASETS:
  TRAIN: [algebra_correct_train]
  VAL: [algebra_correct_val]
  TEST: [algebra_correct_test, algebra_random_test]
