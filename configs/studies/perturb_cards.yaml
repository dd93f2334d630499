# Give LABELS.FILE: a label table whose test split was photographed under other light.
TITLE: Photographs under another light (paper 1, Table 3)
OUTPUT_DIR: output/studies/perturb_cards
RUNS_DIR: output/studies/runs
CONFIG: labels/paper.yaml
OVERRIDES:
  LABELS.ATTRIBUTES: [number, color, shading, shape]
  PRETRAINED.WEIGHTS: resnet18.a1_in1k
  PRETRAINED.SIZE: 98
  PRETRAINED.DEPTHS: [0.5, 0.67, 0.83, 1.0]
SEEDS: [0, 1, 2]
METRICS: [accuracy, audit.by_attribute]
VARIANTS:
  nscl:
    MODEL.SCORERS: [nscl]
  abs:
    MODEL.SCORERS: [nscl, superordinate]
  abs_cc:
    MODEL.SCORERS: [nscl, superordinate, quasi_center]
TESTS:
  abstraction_helps: {A: abs/labels_test, B: nscl/labels_test, HYPOTHESIS: greater}
  clustering_helps: {A: abs_cc/labels_test, B: abs/labels_test, HYPOTHESIS: greater}
