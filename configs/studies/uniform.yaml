TITLE: Accuracy without a bias (paper 1, Table 1, first row)
OUTPUT_DIR: output/studies/uniform
RUNS_DIR: output/studies/runs
CONFIG: ../uniform.yaml
SEEDS: [0, 1, 2]
TEST_SETS: [rendered_val]
METRICS: [accuracy, by_type, audit.by_attribute]
VARIANTS:
  recolor: {}
  nscl:
    MODEL.SCORERS: [nscl]
    MODEL.LOSSES: [answer, hierarchy]
  abs_sl_cc:
    MODEL.SCORERS: [nscl, superordinate, quasi_center, shortcut]
    MODEL.LOSSES: [answer, hierarchy]
TESTS:
  method_beats_baseline: {A: abs_sl_cc/rendered_val, B: nscl/rendered_val, HYPOTHESIS: greater}
