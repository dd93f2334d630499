# Deep feature reweighting: a last layer that is trained on equal groups of the val split.
_BASE_: erm.yaml
OUTPUT_DIR: output/labels/dfr
MODEL:
  SCORERS: [nscl, superordinate, dfr]
