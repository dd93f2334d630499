# Every method on one label table. Give LABELS.FILE, and LABELS.HOLD_OUT for unseen combinations.
# A group label is an attribute's label used to treat another. All methods learn every label.
TITLE: Methods against tied attributes
OUTPUT_DIR: output/studies/labels
RUNS_DIR: output/studies/runs
SEEDS: [0, 1, 2]
METRICS: [seen.accuracy, unseen.accuracy, worst_group.accuracy]
VARIANTS:
  erm: {CONFIG: labels/erm.yaml, NOTE: "no group labels; val labels choose the penalty"}
  balanced: {CONFIG: labels/balanced.yaml, NOTE: "group labels; val labels choose the penalty"}
  logit_adjustment: {CONFIG: labels/logit_adjustment.yaml, NOTE: "group labels; val labels choose the penalty"}
  group_dro: {CONFIG: labels/group_dro.yaml, NOTE: "group labels; val labels choose the penalty"}
  jtt: {CONFIG: labels/jtt.yaml, NOTE: "no group labels in training; val groups choose the penalty"}
  dfr: {CONFIG: labels/dfr.yaml, NOTE: "group labels; trains on val labels"}
  crm: {CONFIG: labels/crm.yaml, NOTE: "group labels; val labels choose the penalty"}
  paper: {CONFIG: labels/paper.yaml, NOTE: "group labels; val labels choose the strength"}
  robust: {CONFIG: labels/robust.yaml, NOTE: "group labels; val labels join the rehearsal"}
TESTS:
  remedy_helps:
    A: robust/labels_test
    B: erm/labels_test
    HYPOTHESIS: greater
    METRIC: worst_group.accuracy
