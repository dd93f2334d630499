# The paper's model of Table 1's first row: abstraction and quasi-centres, on official CLEVR.
_BASE_: nscl.yaml
OUTPUT_DIR: output/clevr/full
MODEL:
  SCORERS: [nscl, superordinate, quasi_center]
