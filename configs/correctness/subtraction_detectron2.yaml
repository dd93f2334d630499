# Stage 4 with Detectron2's RetinaNet in place of YOLOv1.
_BASE_: subtraction_yolo.yaml
OUTPUT_DIR: output/correctness/subtraction_detectron2
MODEL:
  DETECTOR: detectron2
DETECTRON2:
  OPTIONS:
    - MODEL.META_ARCHITECTURE RetinaNet
    - MODEL.SMALL_BACKBONE.WIDTHS [24, 48]
    - MODEL.SMALL_BACKBONE.KERNELS [7, 4]
    - MODEL.SMALL_BACKBONE.STRIDES [7, 4]
    - MODEL.SMALL_BACKBONE.DEPTHS [1, 1]
    # One anchor for each cell of the canvas.
    - MODEL.SMALL_BACKBONE.OUT_STRIDE 28
    - MODEL.ANCHOR_GENERATOR.SIZES [[28]]
    - MODEL.PIXEL_MEAN [0.0, 0.0, 0.0]
    - MODEL.RETINANET.SCORE_THRESH_TEST 0.03
