# Visual superordinate abstraction (Eq. 3) with the paper's settings, on official CLEVR.
_BASE_: nscl.yaml
OUTPUT_DIR: output/clevr/superordinate
MODEL:
  SCORERS: [nscl, superordinate]
