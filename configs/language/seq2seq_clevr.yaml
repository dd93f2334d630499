# Trains the seq2seq parser on the official CLEVR release. Set CLEVR.ROOT.
_BASE_: seq2seq.yaml
OUTPUT_DIR: output/seq2seq_clevr
DATASETS:
  TRAIN: [clevr_train]
  VAL: []
  TEST: [clevr_val]
TEST:
  EVAL_PERIOD: 0
