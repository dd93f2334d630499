# Trains the seq2seq parser on generated questions. Use the run with
# MODEL.PARSER seq2seq MODEL.PARSER_WEIGHTS output/seq2seq
OUTPUT_DIR: output/seq2seq
MODEL:
  META_ARCHITECTURE: parser
DATASETS:
  TRAIN: [rendered_train]
  VAL: [rendered_dev]
  TEST: [rendered_val]
SOLVER:
  MAX_ITER: 2000
  IMS_PER_BATCH: 32  # questions
  BASE_LR: 0.002
  WARMUP_FRACTION: 0.02
  DECAY_START: 0.4
TEST:
  EVAL_PERIOD: 500
  IMS_PER_BATCH: 256
