# Paper 1's method: Eq. 3, quasi-centres (Eq. 8), and a shortcut (Eq. 9) for each tied pair.
_BASE_: erm.yaml
OUTPUT_DIR: output/labels/paper
MODEL:
  SCORERS: [nscl, superordinate, quasi_center, shortcut]
SHORTCUT:
  PAIRS: auto
