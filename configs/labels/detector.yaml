# The small detector, trained on the boxes of LABELS.FILE.
_BASE_: ../detection/small.yaml
OUTPUT_DIR: output/labels/detector
DETECTRON2:
  OPTIONS:
    - MODEL.RETINANET.NMS_THRESH_TEST 0.5
    - INPUT.MIN_SIZE_TEST 256
    # Crops take 0.6 of each side, so these sizes equal 225 to 280 for a whole image.
    - INPUT.CROP.ENABLED True
    - INPUT.CROP.TYPE relative
    - INPUT.CROP.SIZE [0.6, 0.6]
    - INPUT.MIN_SIZE_TRAIN [136, 144, 152, 160, 168]
    - INPUT.RANDOM_FLIP horizontal
DATASETS:
  TRAIN: [labels_scenes_train]
  VAL: [labels_scenes_val]
  TEST: [labels_scenes_test]
SOLVER:
  MAX_ITER: 1000
TEST:
  EVAL_PERIOD: 0
