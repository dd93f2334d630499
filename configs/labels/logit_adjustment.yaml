# Each attribute trains with log p(its concept | the object's other concepts) added.
_BASE_: erm.yaml
OUTPUT_DIR: output/labels/logit_adjustment
MODEL:
  LOSSES: [adjusted_answer]
