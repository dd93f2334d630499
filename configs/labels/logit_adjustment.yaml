# Each attribute trains with log p(its concept | the object's other concepts) added.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/logit_adjustment
ESTIMATOR:
  NAME: logit_adjustment
