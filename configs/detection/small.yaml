# A small RetinaNet that learns rendered scenes in minutes on a CPU.
OUTPUT_DIR: output/detector
MODEL:
  META_ARCHITECTURE: detector
  DETECTOR: detectron2
DETECTRON2:
  COLOR_JITTER: 0.4
  OPTIONS:
    - MODEL.RETINANET.NMS_THRESH_TEST 0.45
    - INPUT.MIN_SIZE_TEST 176
    # Crops take 0.8 of each side, so these sizes equal 140 to 180 for a whole image.
    - INPUT.CROP.ENABLED True
    - INPUT.CROP.TYPE relative
    - INPUT.CROP.SIZE [0.8, 0.8]
    - INPUT.MIN_SIZE_TRAIN [112, 120, 128, 136, 144]
    - INPUT.RANDOM_FLIP horizontal
DATASETS:
  TRAIN: [rendered_train]
  VAL: [rendered_dev]
  TEST: [rendered_val]
SOLVER:
  MAX_ITER: 5500
  IMS_PER_BATCH: 8
  BASE_LR: 0.004
  WEIGHT_DECAY: 0.05
  WARMUP_FRACTION: 0.03
  DECAY_START: 0.3
TEST:
  EVAL_PERIOD: 1200
