# Can the CNN subtract numbers that it never saw together?
TITLE: "Stage 1: learning to subtract"
RUNS_DIR: output/studies/correctness_runs
CONFIG: correctness/arithmetic.yaml
SEEDS: [0, 1, 2]
METRICS: [answer_accuracy, answer_digit_accuracy]
VARIANTS:
  train_correct: {}
