CONFIG: base.yaml
OUTPUT_DIR: study
METRICS: [seen.accuracy, unseen.accuracy]
VARIANTS:
  erm: {}
  robust:
    NOTE: Uses no group label.
    MODEL.SCORERS: [nscl, superordinate, additive]
  crm:
    MODEL.SCORERS: [nscl, superordinate, crm]
    MODEL.LOSSES: [hierarchy]
  dfr:
    MODEL.SCORERS: [nscl, superordinate, dfr]
    BASELINES.DFR_C: 10
  group_dro:
    MODEL.SAMPLER: balanced
    MODEL.LOSSES: [group_dro]
    BASELINES.DRO_RATE: 0.5
  jtt:
    MODEL.SAMPLER: jtt
  paper:
    MODEL.SCORERS: [nscl, superordinate, quasi_center, shortcut]
    SHORTCUT: {PAIRS: auto, HIDDEN_DIM: 4}
    LABELS.FILE: with_parity.csv  # an attribute that is tied to no other
