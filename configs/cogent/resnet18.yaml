# cogent/full.yaml, cut down until a CPU can train it: ResNet-18 on small rendered images.
_BASE_: full.yaml
OUTPUT_DIR: output/cogent/resnet18
MODEL:
  CONCEPTS:
    PRIOR_SCALE: 20.0  # lesson 1 is only a few hundred steps
NSCL:
  BACKBONE:
    NAME: resnet18.a1_in1k
    SHORT_SIDE: 128
DATASETS:
  TRAIN: [rendered_trainA]
  VAL: []
  TEST: [rendered_valA, rendered_valB]
DATALOADER:
  NUM_WORKERS: 0
  QUESTIONS_PER_IMAGE: 0
CURRICULUM:
  LESSON1:
    FRACTION: 0.25
SOLVER:
  MAX_ITER: 1400
  IMS_PER_BATCH: 4
  WARMUP_FRACTION: 0.02
  DECAY: linear
  GAMMA: 0.0
  CHECKPOINT_PERIOD: 250
