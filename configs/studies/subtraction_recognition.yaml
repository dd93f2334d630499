# The correctness paper's Table 2. Its runs also serve subtraction_noise and subtraction_remedy.
TITLE: "Stage 2: recognising the symbols of a - b = c"
RUNS_DIR: output/studies/correctness_runs
CONFIG: correctness/recognition.yaml
SEEDS: [0, 1, 2, 3, 4]
TEST_SETS: [subtraction_correct_test, subtraction_random_test]
METRICS: [accuracy]
VARIANTS:
  train_correct: {}
  train_random:
    DATASETS.TRAIN: [subtraction_random_train]
    DATASETS.VAL: [subtraction_random_val]
TESTS:
  h1_random_model_is_indifferent:
    A: train_random/subtraction_random_test
    B: train_random/subtraction_correct_test
    HYPOTHESIS: equal
    MARGIN: 0.15
  h2_bias_hurts_on_random:
    A: train_random/subtraction_random_test
    B: train_correct/subtraction_random_test
    HYPOTHESIS: greater
  h3_biased_model_prefers_correct:
    A: train_correct/subtraction_correct_test
    B: train_correct/subtraction_random_test
    HYPOTHESIS: greater
  h4_bias_helps_on_correct:
    A: train_correct/subtraction_correct_test
    B: train_random/subtraction_correct_test
    HYPOTHESIS: greater
