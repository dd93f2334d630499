# Our remedy. It finds the tied attributes, and reads each apart from the others' effects.
_BASE_: erm.yaml
OUTPUT_DIR: output/labels/robust
MODEL:
  SCORERS: [nscl, superordinate, additive]
