TITLE: The decay coefficient α (paper 1, Figure 9)
OUTPUT_DIR: output/studies/alpha
RUNS_DIR: output/studies/runs
CONFIG: ../uniform.yaml
OVERRIDES:
  MODEL.SCORERS: [nscl, superordinate, quasi_center]
  MODEL.LOSSES: [answer, hierarchy]
SEEDS: [0]
TEST_SETS: [rendered_perturb]
METRICS: [accuracy, by_type]
VARIANTS:
  alpha_0: {QUASI_CENTER.ALPHA: 0}
  alpha_0.0001: {QUASI_CENTER.ALPHA: 0.0001}
  alpha_0.001: {QUASI_CENTER.ALPHA: 0.001}
  alpha_0.01: {QUASI_CENTER.ALPHA: 0.01}
  alpha_0.1: {QUASI_CENTER.ALPHA: 0.1}
