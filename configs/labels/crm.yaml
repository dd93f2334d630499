# Compositional risk minimisation. The scorer brings the only loss that reaches the features.
_BASE_: erm.yaml
OUTPUT_DIR: output/labels/crm
MODEL:
  SCORERS: [nscl, superordinate, crm]
  LOSSES: [hierarchy]
