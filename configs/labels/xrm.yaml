# Cross-risk minimisation: the errors of twin models mark the minority, for Group DRO.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/xrm
ESTIMATOR:
  NAME: xrm
