# Give LABELS.FILE, the chess photographs, and first train labels/detector.yaml on them.
TITLE: Paper 1 on photographs of chess pieces, from generated questions
RUNS_DIR: output/studies/runs
CONFIG: labels/scenes.yaml
OVERRIDES:
  LABELS.ATTRIBUTES: [color, piece]
SEEDS: [0, 1, 2]
METRICS: [accuracy, majority_baseline, audit.hierarchy_accuracy, seen.accuracy, unseen.accuracy]
VARIANTS:
  given_boxes: {}
  pixels_and_english:
    AT_TEST:
      MODEL.DETECTOR: detectron2
      MODEL.DETECTOR_WEIGHTS: output/labels/detector
      MODEL.PARSER: grammar
  held_out_plain:
    LABELS.HOLD_OUT: &held_out [black king, black rook, white bishop, white knight, white queen]
    MODEL.SCORERS: [nscl, superordinate]
  held_out_remedy:
    LABELS.HOLD_OUT: *held_out
