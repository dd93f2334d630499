# Can a model that sees only true equations read false ones as well as one that saw both?
TITLE: "The remedy: reading each symbol alone"
RUNS_DIR: output/studies/correctness_runs
CONFIG: correctness/recognition.yaml
SEEDS: [0, 1, 2, 3, 4]
TEST_SETS: [subtraction_correct_test, subtraction_random_test, subtraction_near_miss_test]
METRICS: [accuracy, false_correction_rate]
VARIANTS:
  train_correct: {}
  train_random:
    DATASETS.TRAIN: [subtraction_random_train]
    DATASETS.VAL: [subtraction_random_val]
  remedy:
    CONFIG: correctness/remedy.yaml
TESTS:
  remedy_keeps_up_on_random:
    A: remedy/subtraction_random_test
    B: train_random/subtraction_random_test
    HYPOTHESIS: greater
    MARGIN: 0.15
  remedy_keeps_up_on_near_miss:
    A: remedy/subtraction_near_miss_test
    B: train_random/subtraction_near_miss_test
    HYPOTHESIS: greater
    MARGIN: 0.15
  remedy_corrects_less:
    A: train_correct/subtraction_near_miss_test
    B: remedy/subtraction_near_miss_test
    HYPOTHESIS: greater
    METRIC: false_correction_rate
