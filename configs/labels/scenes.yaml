# Paper 1 on labelled scenes: the learner sees only questions generated from the labels.
_BASE_: robust.yaml
OUTPUT_DIR: output/labels/scenes
MODEL:
  LOSSES: [answer, hierarchy]
  FALLBACK_DETECTOR: detectron2
CURRICULUM:
  LESSON1:
    FRACTION: 0.25
DATASETS:
  TRAIN: [labels_scenes_train]
  VAL: [labels_scenes_val]
  TEST: [labels_scenes_test]
SOLVER:
  MAX_ITER: 1000
  IMS_PER_BATCH: 8
TEST:
  IMS_PER_BATCH: 32
