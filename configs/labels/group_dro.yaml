# Group DRO, with strong weight decay and the weights that are best on the worst val group.
_BASE_: erm.yaml
OUTPUT_DIR: output/labels/group_dro
MODEL:
  SAMPLER: balanced
  LOSSES: [group_dro]
SOLVER:
  WEIGHT_DECAY: 1.0
  KEEP_BEST: true
TEST:
  EVAL_PERIOD: 50
  METRIC: worst_group.accuracy
