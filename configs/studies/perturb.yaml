TITLE: Shifted colours (paper 1, Table 3)
OUTPUT_DIR: output/studies/perturb
RUNS_DIR: output/studies/runs
CONFIG: ../uniform.yaml
OVERRIDES:
  MODEL.LOSSES: [answer, hierarchy]
SEEDS: [0, 1, 2]
TEST_SETS: [rendered_perturb]
METRICS: [accuracy, by_type, audit.by_attribute]
VARIANTS:
  recolor:
    MODEL.LOSSES: [recolor, hierarchy]
  nscl:
    MODEL.SCORERS: [nscl]
  # Learning a shortcut changes no other weight, so abs_sl without its correction is abs.
  abs:
    MODEL.SCORERS: [nscl, superordinate, shortcut]
    AT_TEST: {SHORTCUT.CHOOSE_STRENGTH: false, SHORTCUT.STRENGTH: 0}
  abs_sl:
    MODEL.SCORERS: [nscl, superordinate, shortcut]
  abs_sl_cc:
    MODEL.SCORERS: [nscl, superordinate, quasi_center, shortcut]
TESTS:
  abstraction_helps: {A: abs/rendered_perturb, B: nscl/rendered_perturb, HYPOTHESIS: greater}
  clustering_helps: {A: abs_sl_cc/rendered_perturb, B: abs_sl/rendered_perturb, HYPOTHESIS: greater}
  recoloring_helps: {A: recolor/rendered_perturb, B: abs/rendered_perturb, HYPOTHESIS: greater}
