# The paper's full model (Table 2's last row) with its settings, on official CoGenT.
_BASE_: nscl.yaml
OUTPUT_DIR: output/cogent/full
MODEL:
  SCORERS: [nscl, superordinate, quasi_center, shortcut]
SHORTCUT:
  # The literal reading: all of p(shape | colour) is subtracted, and nothing is chosen.
  SPACE: probability
  STRENGTH: 1.0
  CHOOSE_STRENGTH: false
