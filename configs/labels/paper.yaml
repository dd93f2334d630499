# Paper 1's method: Eq. 3, quasi-centres (Eq. 8), and a shortcut (Eq. 9) for each tied pair.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/paper
MODEL:
  META_ARCHITECTURE: concept_learner
  SCORERS: [nscl, superordinate, quasi_center, shortcut]
SHORTCUT:
  PAIRS: auto
