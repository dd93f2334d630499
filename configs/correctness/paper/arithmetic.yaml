# Stage 1 with the paper's optimiser.
_BASE_: recognition.yaml
OUTPUT_DIR: output/correctness/paper/arithmetic
DATASETS:
  TRAIN: [subtraction_question_train]
  VAL: [subtraction_question_val]
  TEST: [subtraction_question_test]
SOLVER:
  BASE_LR: 0.005
