TITLE: New combinations of colour and shape (paper 1, Table 2)
OUTPUT_DIR: output/studies/cogent
RUNS_DIR: output/studies/runs
CONFIG: ../cogent/frozen.yaml
SEEDS: [0, 1, 2]
TEST_SETS: [rendered_valA, rendered_valB]
METRICS: [accuracy, by_type, audit.by_attribute, audit.hierarchy_accuracy]
VARIANTS:
  recolor:
    CONFIG: ../quickstart.yaml
  nscl:
    MODEL.SCORERS: [nscl]
  abs:
    MODEL.SCORERS: [nscl, superordinate]
  # Learning a shortcut changes no other weight, so abs_cc_sl without its correction is abs_cc.
  abs_cc:
    AT_TEST: {SHORTCUT.CHOOSE_STRENGTH: false, SHORTCUT.STRENGTH: 0}
  abs_cc_sl: {}
  abs_cc_sl_literal:
    AT_TEST: {SHORTCUT.CHOOSE_STRENGTH: false, SHORTCUT.SPACE: probability}
  abs_without_hierarchy_loss:
    MODEL.SCORERS: [nscl, superordinate]
    MODEL.LOSSES: [answer]
TESTS:
  abstraction_helps: {A: abs/rendered_valB, B: nscl/rendered_valB, HYPOTHESIS: greater}
  clustering_helps: {A: abs_cc/rendered_valB, B: abs/rendered_valB, HYPOTHESIS: greater}
  correction_helps: {A: abs_cc_sl/rendered_valB, B: abs_cc/rendered_valB, HYPOTHESIS: greater}
  correction_keeps_A: {A: abs_cc_sl/rendered_valA, B: abs_cc/rendered_valA, HYPOTHESIS: greater, MARGIN: 0.5}
  recoloring_helps: {A: recolor/rendered_valB, B: abs_cc_sl/rendered_valB, HYPOTHESIS: greater}
