# Stage 1: see a - b = and give c.
_BASE_: recognition.yaml
OUTPUT_DIR: output/correctness/arithmetic
DATASETS:
  TRAIN: [subtraction_question_train]
  VAL: [subtraction_question_val]
  TEST: [subtraction_question_test]
SOLVER:
  MAX_ITER: 6000
  BASE_LR: 0.006
TEST:
  EVAL_PERIOD: 1000
