# Compositional risk minimisation: each combination is the sum of its concepts.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/crm
ESTIMATOR:
  NAME: crm
