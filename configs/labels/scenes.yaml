# Paper 1 on labelled scenes: the learner sees only questions generated from the labels.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/scenes
PRETRAINED:  # a scene has dozens of small objects, so the backbone is small too
  WEIGHTS: facebook/dinov2-small
  SIZE: 98
  DEPTHS: [0.5, 0.67, 0.83, 1.0]
MODEL:
  META_ARCHITECTURE: concept_learner
  SCORERS: [nscl, superordinate, additive]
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
