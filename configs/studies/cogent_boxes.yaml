# The `_detected` variants are tested from pixels and English, with the shipped detector.
TITLE: The baseline, the paper's method and recolouring on one encoder, by where the test boxes come from
OUTPUT_DIR: output/studies/cogent_boxes
RUNS_DIR: output/studies/runs
CONFIG: ../quickstart.yaml
SEEDS: [0]
TEST_SETS: [rendered_valA, rendered_valB, rendered_valB_jittered]
METRICS: [accuracy, audit.by_attribute.shape]
VARIANTS:
  # These settings are those of cogent_crop.yaml, whose runs are reused.
  baseline: &baseline
    MODEL.SCORERS: [nscl]
    MODEL.LOSSES: [answer, hierarchy]
    SHORTCUT.PAIRS: [[color, shape], [color, material]]
  paper: &paper
    <<: *baseline
    MODEL.SCORERS: [nscl, superordinate, quasi_center, shortcut]
  recolor: {}
  ours_detected: &detected
    AT_TEST:
      MODEL.DETECTOR: detectron2
      MODEL.PARSER: grammar
      DATASETS.TEST: [rendered_valA, rendered_valB]
  baseline_detected:
    <<: [*baseline, *detected]
  paper_detected:
    <<: [*paper, *detected]
