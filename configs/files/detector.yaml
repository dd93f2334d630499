# The small detector, trained on the boxes of your own files.
_BASE_: [base.yaml, ../detection/small.yaml]
OUTPUT_DIR: output/files_detector
DATASETS:
  TRAIN: [files_train]
  VAL: [files_val]
  TEST: [files_test]
SOLVER:
  MAX_ITER: 300
TEST:
  EVAL_PERIOD: 0
