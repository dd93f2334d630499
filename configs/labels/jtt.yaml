# Just Train Twice: the errors of a weak model are repeated in training afresh.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/jtt
ESTIMATOR:
  NAME: jtt
