# The shipped detector: the run of small.yaml, trained on for objects that are mostly hidden.
_BASE_: small.yaml
OUTPUT_DIR: output/detector_crowded
MODEL:
  WEIGHTS: output/detector
DETECTRON2:
  OPTIONS:
    - MODEL.RETINANET.NMS_THRESH_TEST 0.45
    - INPUT.MIN_SIZE_TEST 224
    # Crops take 0.6 of each side, so these sizes equal 187 to 240 for a whole image.
    - INPUT.CROP.ENABLED True
    - INPUT.CROP.TYPE relative
    - INPUT.CROP.SIZE [0.6, 0.6]
    - INPUT.MIN_SIZE_TRAIN [112, 128, 128, 144]
    - INPUT.RANDOM_FLIP horizontal
DATASETS:
  TRAIN: [rendered_crowded]
CLEVR:
  RENDERED:
    TRAIN_SCENES: 4000
    TRAIN_QUESTIONS: 1
    DEV_SCENES: 1000
SOLVER:
  MAX_ITER: 7500
  BASE_LR: 0.003
  DECAY_START: 0.2
TEST:
  EVAL_PERIOD: 3750
