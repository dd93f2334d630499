# Every group of the training data has the same weight.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/balanced
ESTIMATOR:
  NAME: balanced
