# Deep feature reweighting: a last layer that is trained on equal groups of the val split.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/dfr
ESTIMATOR:
  NAME: dfr
