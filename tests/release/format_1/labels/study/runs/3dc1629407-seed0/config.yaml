BASELINES:
  DFR_C: 1.0
  DFR_FITS: 20
  DRO_RATE: 0.5
  JTT_FRACTION: 0.02
  JTT_REPEATS: 50.0
CLEVR:
  RENDERED:
    DEV_SCENES: 300
    IMAGE_WIDTH: 480
    SEED: 0
    TEST_QUESTIONS: 10
    TEST_SCENES: 400
    TRAIN_QUESTIONS: 20
    TRAIN_SCENES: 2400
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
    FRACTION: 0.0
    MAX_DEPTH: 5
    MAX_OBJECTS: 5
    SCORERS:
    - nscl
  NEW_WORDS:
    INTERVENTIONS:
    - recolor
DATALOADER:
  NUM_WORKERS: 0
  QUESTIONS_PER_IMAGE: 0
DATASETS:
  LABEL_READER: files
  TEST:
  - labels_test
  TRAIN:
  - labels_train
  VAL:
  - labels_val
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
LABELS:
  ATTRIBUTES: []
  FILE: labels.csv
  HOLD_OUT:
  - - blue
    - stripes
  - - red
    - bands
  IMAGE_COLUMN: ''
  IMAGE_ROOT: ''
  KEEP: 0.0
  PATTERN: ''
  QUESTIONS_PER_SCENE: 40
  TEST_SHARE: 0.2
  VAL_SHARE: 0.25
LANGUAGE:
  GUESS: false
MNIST:
  DOWNLOAD: false
  ROOT: ''
MODEL:
  CONCEPTS:
    DIM: 4
    GAMMA: 0.85
    PRIOR_SCALE: 5.0
    TAU: 0.25
  DETECTOR: annotated
  DETECTOR_WEIGHTS: ''
  DEVICE: cpu
  ENCODER: pretrained
  EXECUTOR: batched
  FALLBACK_DETECTOR: whole_image
  FALLBACK_PARSER: grammar
  FALLBACK_WEIGHTS: shipped://learner.pth
  FREEZE_BATCH_NORM: false
  LOSSES:
  - group_dro
  META_ARCHITECTURE: concept_learner
  PARSER: annotated
  PARSER_WEIGHTS: ''
  SAMPLER: balanced
  SCORERS:
  - nscl
  - superordinate
  WEIGHTS: ''
NSCL:
  BACKBONE:
    NAME: resnet18.a1_in1k
    PRETRAINED: true
    SHORT_SIDE: 256
    WEIGHTS: ''
  COUNT_LOSS: squared
  CROP_CNN:
    MIRROR: true
    SIZE: 32
    WIDTHS:
    - 16
    - 32
    - 48
    - 64
  FROZEN_ROI:
    VIEWS: 4
  LITERAL: false
OUTPUT_DIR: /data/labels/study/runs/3dc1629407-seed0
PLUGINS: []
PRETRAINED:
  DEPTHS:
  - 0.5
  - 0.67
  - 0.83
  - 1.0
  FINE_TUNE: false
  RATE_FACTOR: 0.01
  SIZE: 16
  WEIGHTS: backbone
QUASI_CENTER:
  ALPHA: 0.01
  CACHE_RULE: most_confident
  MIN_SAMPLES: 50
READING:
  DILATIONS:
  - 1
  - 2
  - 1
  FONTS: ''
  SCANS: ''
RECOLOR:
  ANSWER_WEIGHT: 1.0
  ATTRIBUTE: color
  WEIGHT: 2.0
ROBUST:
  BOOST: 0.3
  INTERVENED_OBJECTS: 200
  INTERVENTIONS:
  - recolor
  - invert
  - relight
  SHRINKAGE: 1.0
  TOLERANCE: 0.3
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
  BASE_LR: 0.01
  CHECKPOINT_PERIOD: 6
  CLIP_NORM: 5.0
  DECAY: linear
  DECAY_START: 0.6
  GAMMA: 0.0
  IMS_PER_BATCH: 8
  KEEP_BEST: false
  MAX_ITER: 12
  MOMENTUM: 0.9
  OPTIMIZER: adamw
  PATIENCE: 0
  WARMUP_FRACTION: 0.0
  WEIGHT_DECAY: 0.0001
STARTED_IN: /data/labels
TEST:
  BOX_JITTER: 0.0
  EVAL_PERIOD: 0
  IMS_PER_BATCH: 32
  METRIC: ''
