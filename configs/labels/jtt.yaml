# Just Train Twice: the errors of a briefly trained model are repeated in training afresh.
_BASE_: erm.yaml
OUTPUT_DIR: output/labels/jtt
MODEL:
  SAMPLER: jtt
