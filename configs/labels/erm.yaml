# Plain training on a label table, with frozen pretrained features. Set LABELS.FILE.
_BASE_: base.yaml
OUTPUT_DIR: output/labels/erm
ESTIMATOR:
  NAME: plain
ROBUST:
  INTERVENTIONS: []
