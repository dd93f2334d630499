# The shipped reader, fine-tuned on small sums with random answers: the control for sums_wide.yaml.
_BASE_: reader.yaml
OUTPUT_DIR: output/reading/sums_narrow
MODEL:
  WEIGHTS: shipped://reading/reader.pth
DATASETS:
  TRAIN: [sums_random_train]
  VAL: []
  TEST: [sums_true_test, sums_random_test]
SOLVER:
  MAX_ITER: 800
TEST:
  EVAL_PERIOD: 0
