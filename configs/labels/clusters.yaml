# The clusters within each class are taken for groups, and trained as in Group DRO.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/clusters
ESTIMATOR:
  NAME: clusters
