# The remedy. It finds the tied attributes, and reads each apart from the others. Set LABELS.FILE.
# Given only one attribute, it searches for shortcuts that nobody labelled, and trains against those.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/robust
ESTIMATOR:
  NAME: robust
DISCOVERY:
  ENABLED: true
