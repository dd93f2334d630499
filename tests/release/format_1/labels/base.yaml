LABELS: {FILE: labels.csv, HOLD_OUT: [[blue, stripes], [red, bands]], VAL_SHARE: 0.25}
PRETRAINED: {WEIGHTS: backbone, SIZE: 16}
MODEL:
  DEVICE: cpu
  ENCODER: pretrained
  SCORERS: [nscl, superordinate]
  LOSSES: [answer]
  FALLBACK_DETECTOR: whole_image
  CONCEPTS: {DIM: 4}
CURRICULUM: {LESSON1: {FRACTION: 0}}
DATASETS: {TRAIN: [labels_train], VAL: [labels_val], TEST: [labels_test]}
SOLVER: {MAX_ITER: 12, IMS_PER_BATCH: 8, BASE_LR: 0.01, CHECKPOINT_PERIOD: 6, AMP: "off"}
