CLEVR:
  RENDERED:
    DEV_SCENES: 8
    IMAGE_WIDTH: 120
    SEED: 0
    TEST_QUESTIONS: 10
    TEST_SCENES: 8
    TRAIN_QUESTIONS: 20
    TRAIN_SCENES: 40
  ROOT: ''
CORRECTNESS:
  CNN:
    CHANNELS:
    - 16
    - 16
    - 64
    - 32
    DENSE:
    - 50
    - 50
    DISTORTION: 0.1
    DROPOUT: 0.05
    KERNELS:
    - 8
    - 3
    - 7
    - 1
    STRIDES:
    - 4
    - 1
    - 7
    - 1
  TEST_DRAWS: 10
  TRAIN_DRAWS: 100
  VAL_DRAWS: 1
  YOLO:
    CHANNELS:
    - 24
    - 64
    DENSE: 64
    GRAYSCALE: true
    IMAGE_SIZE:
    - 280
    - 280
    KERNELS:
    - 9
    - 4
    STRIDES:
    - 7
    - 4
CURRICULUM:
  LESSON1:
    FRACTION: 0.5
    MAX_DEPTH: 5
    MAX_OBJECTS: 5
    SCORERS:
    - nscl
DATALOADER:
  NUM_WORKERS: 0
  QUESTIONS_PER_IMAGE: 0
DATASETS:
  TEST:
  - rendered_valA
  TRAIN:
  - rendered_trainA
  VAL:
  - rendered_devA
DETECTRON2:
  COLOR_JITTER: 0.0
  CONFIG_FILE: ''
  MIN_SCORE: 0.45
  OPTIONS: []
  WEIGHTS: ''
FILES:
  ROOT: .
  SHIFTED:
    BOXES: ''
    IMAGES: ''
    QUESTIONS: ''
  TEST:
    BOXES: ''
    IMAGES: ''
    QUESTIONS: ''
  TRAIN:
    BOXES: ''
    IMAGES: ''
    QUESTIONS: ''
  VAL:
    BOXES: ''
    IMAGES: ''
    QUESTIONS: ''
  VOCABULARY: ''
INPUT:
  BOX_JITTER: 0.1
MNIST:
  DOWNLOAD: false
  ROOT: ''
MODEL:
  CONCEPTS:
    DIM: 8
    GAMMA: 0.85
    PRIOR_SCALE: 5.0
    TAU: 0.25
  DETECTOR: annotated
  DETECTOR_WEIGHTS: ''
  DEVICE: cpu
  ENCODER: frozen_roi
  EXECUTOR: batched
  FALLBACK_DETECTOR: detectron2
  FALLBACK_PARSER: grammar
  FALLBACK_WEIGHTS: shipped://learner.pth
  FREEZE_BATCH_NORM: false
  LOSSES:
  - answer
  - hierarchy
  META_ARCHITECTURE: concept_learner
  PARSER: annotated
  PARSER_WEIGHTS: ''
  SCORERS:
  - nscl
  - superordinate
  - quasi_center
  - shortcut
  WEIGHTS: ''
NSCL:
  BACKBONE:
    NAME: resnet18.a1_in1k
    PRETRAINED: false
    SHORT_SIDE: 48
    WEIGHTS: ''
  COUNT_LOSS: squared
  CROP_CNN:
    MIRROR: true
    SIZE: 8
    WIDTHS:
    - 8
  FROZEN_ROI:
    VIEWS: 2
  LITERAL: false
OUTPUT_DIR: frozen_roi
PLUGINS: []
QUASI_CENTER:
  ALPHA: 0.01
  CACHE_RULE: most_confident
  MIN_SAMPLES: 50
RECOLOR:
  ANSWER_WEIGHT: 1.0
  ATTRIBUTE: color
  WEIGHT: 2.0
SEED: 0
SEQ2SEQ:
  DROPOUT: 0.1
  HIDDEN_DIM: 128
  POSITION_DIM: 50
  WORD_DIM: 300
SHORTCUT:
  CHOOSE_STRENGTH: true
  FIT: answers
  FLOOR: 0.01
  HIDDEN_DIM: 64
  PAIRS:
  - - color
    - shape
  SPACE: log
  STRENGTH: 1.0
  TOLERANCE: 0.3
SOLVER:
  AMP: 'off'
  BASE_LR: 0.1
  CHECKPOINT_PERIOD: 13
  CLIP_NORM: 5.0
  DECAY: linear
  DECAY_START: 0.5
  GAMMA: 0.0
  IMS_PER_BATCH: 8
  KEEP_BEST: false
  MAX_ITER: 16
  MOMENTUM: 0.0
  OPTIMIZER: sgd
  PATIENCE: 0
  WARMUP_FRACTION: 0.02
  WEIGHT_DECAY: 0.0001
TEST:
  BOX_JITTER: 0.0
  EVAL_PERIOD: 0
  IMS_PER_BATCH: 32
