TITLE: Ever stronger shifts of colour (paper 1, Table 3)
OUTPUT_DIR: output/studies/perturb_sweep
RUNS_DIR: output/studies/runs
CONFIG: ../cogent/frozen.yaml
OVERRIDES:
  DATASETS.TRAIN: [rendered_train]
  DATASETS.VAL: [rendered_dev]
SEEDS: [0, 1, 2]
TEST_SETS: [rendered_perturb, rendered_perturb_x2, rendered_perturb_x4, rendered_perturb_x8, rendered_perturb_x16]
METRICS: [accuracy, audit.by_attribute]
VARIANTS:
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
