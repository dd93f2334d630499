# The superordinate concept learner with recolouring, on rendered data in which colour and shape
# go together (condition A). It is also tested where they go the other way (condition B).
OUTPUT_DIR: output/quickstart
MODEL:
  ENCODER: crop_cnn
  SCORERS: [nscl, superordinate]
  # `recolor` includes the answer loss. To train without recolouring, put `answer` in its place.
  LOSSES: [recolor, hierarchy]
DATASETS:
  TRAIN: [rendered_trainA]
  VAL: [rendered_devA]
  # An exact box gives its object's shape away, so B is tested with rough boxes too.
  TEST: [rendered_valA, rendered_valB, rendered_valB_jittered]
SOLVER:
  MAX_ITER: 1000
  IMS_PER_BATCH: 12
  BASE_LR: 0.002
  WARMUP_FRACTION: 0.02
  DECAY_START: 0.5
TEST:
  EVAL_PERIOD: 250
