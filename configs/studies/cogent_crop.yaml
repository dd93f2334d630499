TITLE: Table 2's ablation on the crop CNN, and the learned shortcuts (paper 1, Figures 5 and 6)
OUTPUT_DIR: output/studies/cogent_crop
RUNS_DIR: output/studies/runs
CONFIG: ../quickstart.yaml
OVERRIDES:
  MODEL.SCORERS: [nscl, superordinate, quasi_center, shortcut]
  MODEL.LOSSES: [answer, hierarchy]
  SHORTCUT.PAIRS: [[color, shape], [color, material]]
SEEDS: [0, 1, 2]
TEST_SETS: [rendered_valA, rendered_valB]
METRICS: [accuracy, by_type, audit.by_attribute]
VARIANTS:
  nscl:
    MODEL.SCORERS: [nscl]
  abs:
    MODEL.SCORERS: [nscl, superordinate]
  abs_cc:
    AT_TEST: {SHORTCUT.CHOOSE_STRENGTH: false, SHORTCUT.STRENGTH: 0}
  abs_cc_sl: {}
  abs_cc_sl_literal:
    AT_TEST: {SHORTCUT.CHOOSE_STRENGTH: false, SHORTCUT.SPACE: probability}
  abs_cc_temperature:
    AT_TEST: {SHORTCUT.SPACE: temperature}
TESTS:
  abstraction_helps: {A: abs/rendered_valB, B: nscl/rendered_valB, HYPOTHESIS: greater}
  clustering_helps: {A: abs_cc/rendered_valB, B: abs/rendered_valB, HYPOTHESIS: greater}
  correction_helps: {A: abs_cc_sl/rendered_valB, B: abs_cc/rendered_valB, HYPOTHESIS: greater}
  correction_beats_softening: {A: abs_cc_sl/rendered_valB, B: abs_cc_temperature/rendered_valB, HYPOTHESIS: greater}
