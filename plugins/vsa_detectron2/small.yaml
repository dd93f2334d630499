# A Detectron2 config: the small CPU model. It takes images as they are, at their own size.
VERSION: 2
MODEL:
  META_ARCHITECTURE: AlignedRetinaNet
  PIXEL_MEAN: [128.0, 128.0, 128.0]
  PIXEL_STD: [64.0, 64.0, 64.0]
  BACKBONE:
    NAME: SmallBackbone
  SMALL_BACKBONE:
    # For each stage: its channels, the kernel and stride of its first convolution, and its
    # number of convolutions.
    WIDTHS: [16, 24, 48, 64, 96]
    KERNELS: [3, 3, 3, 3, 3]
    STRIDES: [2, 2, 2, 2, 2]
    DEPTHS: [1, 1, 2, 2, 2]
    # The stride of the map that the head reads. Keep it below the distance between neighbours.
    OUT_STRIDE: 8
  ANCHOR_GENERATOR:
    # A typical object's side after resizing.
    SIZES: [[28]]
    ASPECT_RATIOS: [[1.0]]
    OFFSET: 0.5
  RETINANET:
    IN_FEATURES: [merged]
    NUM_CLASSES: 1
    NUM_CONVS: 1
    NORM: BN
    BBOX_REG_WEIGHTS: [2.0, 2.0, 2.0, 2.0]
    NMS_THRESH_TEST: 0.6
INPUT:
  FORMAT: RGB
  RANDOM_FLIP: none
  # The short side that images are resized to; 0 keeps it.
  MIN_SIZE_TRAIN: [0]
  MIN_SIZE_TEST: 0
