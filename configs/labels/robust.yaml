# The remedy. It finds the tied attributes, and reads each apart from the others. Set LABELS.FILE.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/robust
ESTIMATOR:
  NAME: robust
