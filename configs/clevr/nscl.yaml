# The NS-CL baseline with the paper's settings, on the official CLEVR release under CLEVR.ROOT.
OUTPUT_DIR: output/clevr/nscl
MODEL:
  ENCODER: resnet_roi
  SCORERS: [nscl]
  LOSSES: [answer, hierarchy]
NSCL:
  BACKBONE:
    NAME: resnet34.tv_in1k
DATASETS:
  TRAIN: [clevr_train]
  TEST: [clevr_val]
DATALOADER:
  NUM_WORKERS: 2
  QUESTIONS_PER_IMAGE: 1
CURRICULUM:
  LESSON1:
    FRACTION: 0.05
SOLVER:
  # 100 epochs of 700,000 questions, 32 at a time, with a tenth of the rate after 60%.
  MAX_ITER: 2187500
  IMS_PER_BATCH: 32
  BASE_LR: 0.001
  WEIGHT_DECAY: 0.0001
  DECAY: step
  DECAY_START: 0.6
  GAMMA: 0.1
  CHECKPOINT_PERIOD: 5000
