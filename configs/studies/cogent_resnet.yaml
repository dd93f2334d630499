TITLE: The paper's encoder, cut down for a CPU (paper 1, Table 2)
OUTPUT_DIR: output/studies/cogent_resnet
RUNS_DIR: output/studies/runs
CONFIG: ../cogent/resnet18.yaml
SEEDS: [0]
METRICS: [accuracy, audit.by_attribute, audit.hierarchy_accuracy]
VARIANTS:
  nscl:
    MODEL.SCORERS: [nscl]
  abs_cc:
    AT_TEST: {SHORTCUT.STRENGTH: 0}
  abs_cc_sl_literal: {}
