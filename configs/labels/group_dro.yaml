# Group DRO minimises the loss of the worst group.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/group_dro
ESTIMATOR:
  NAME: group_dro
