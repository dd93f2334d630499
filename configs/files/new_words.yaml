# Teaches MODEL.WEIGHTS the words that are new in FILES.VOCABULARY, from a few examples of each.
_BASE_: base.yaml
OUTPUT_DIR: output/new_words
MODEL:
  WEIGHTS: shipped://learner.pth
DATASETS:
  VAL: []
  TEST: []
SOLVER:
  MAX_ITER: 120
  IMS_PER_BATCH: 10
  BASE_LR: 0.0003
TEST:
  EVAL_PERIOD: 0
