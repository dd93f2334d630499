# With noise in place of c, only a model that has learned arithmetic can name it.
TITLE: "Stage 3: noise in place of c"
RUNS_DIR: output/studies/correctness_runs
CONFIG: correctness/recognition.yaml
SEEDS: [0, 1, 2, 3, 4]
TEST_SETS: [subtraction_noise_test]
METRICS: [answer_accuracy, answer_digit_accuracy]
VARIANTS:
  train_correct: {}
  train_random:
    DATASETS.TRAIN: [subtraction_random_train]
    DATASETS.VAL: [subtraction_random_val]
TESTS:
  bias_helps_both_digits:
    A: train_correct/subtraction_noise_test
    B: train_random/subtraction_noise_test
    HYPOTHESIS: greater
    METRIC: answer_accuracy
  bias_helps_each_digit:
    A: train_correct/subtraction_noise_test
    B: train_random/subtraction_noise_test
    HYPOTHESIS: greater
    METRIC: answer_digit_accuracy
