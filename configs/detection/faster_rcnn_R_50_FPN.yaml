# Faster R-CNN with an ImageNet ResNet-50, which is downloaded on first use. Meant for a GPU.
_BASE_: small.yaml
OUTPUT_DIR: output/faster_rcnn
DETECTRON2:
  CONFIG_FILE: COCO-Detection/faster_rcnn_R_50_FPN_1x.yaml
  OPTIONS:
    - INPUT.MIN_SIZE_TRAIN [288, 320, 352, 384]
    - INPUT.MIN_SIZE_TEST 320
    - MODEL.ANCHOR_GENERATOR.SIZES [[24], [48], [96], [192], [384]]
SOLVER:
  OPTIMIZER: sgd
  MAX_ITER: 3000
  BASE_LR: 0.01
  WEIGHT_DECAY: 0.0001
  WARMUP_FRACTION: 0.1
  DECAY_START: 0.6
TEST:
  EVAL_PERIOD: 1000
