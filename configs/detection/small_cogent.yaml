# The small detector, shown only condition A, so that tests on B are fair from the pixels on.
_BASE_: small.yaml
OUTPUT_DIR: output/detector_cogent
DATASETS:
  TRAIN: [rendered_trainA]
  VAL: [rendered_devA]
  TEST: [rendered_valA, rendered_valB]
SOLVER:
  MAX_ITER: 2400
