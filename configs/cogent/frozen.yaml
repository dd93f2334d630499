# The paper's full method on frozen ImageNet features, which a CPU trains in about a minute.
_BASE_: ../quickstart.yaml
OUTPUT_DIR: output/cogent/frozen
MODEL:
  ENCODER: frozen_roi
  SCORERS: [nscl, superordinate, quasi_center, shortcut]
  LOSSES: [answer, hierarchy]
DATASETS:
  TEST: [rendered_valA, rendered_valB]
SHORTCUT:
  PAIRS: [[color, shape]]
SOLVER:
  MAX_ITER: 700
  BASE_LR: 0.001
TEST:
  EVAL_PERIOD: 350
