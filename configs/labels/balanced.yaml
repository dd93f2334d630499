# Every group of the training data is drawn equally often.
_BASE_: erm.yaml
OUTPUT_DIR: output/labels/balanced
MODEL:
  SAMPLER: balanced
