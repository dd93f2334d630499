# Experiment II: find the symbols of pa + q = r and of its solution a = c.
_BASE_: subtraction_yolo.yaml
OUTPUT_DIR: output/correctness/algebra_yolo
DATASETS:
  TRAIN: [algebra_correct_train]
  VAL: [algebra_correct_val]
  TEST: [algebra_correct_test, algebra_random_test]
