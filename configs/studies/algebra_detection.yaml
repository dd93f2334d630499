# The correctness paper's Table 4. For Detectron2: CONFIG correctness/algebra_detectron2.yaml
TITLE: "Detecting the symbols of algebra problems"
RUNS_DIR: output/studies/correctness_runs
CONFIG: correctness/algebra_yolo.yaml
SEEDS: [0, 1, 2]
METRICS: [mAP]
VARIANTS:
  train_correct: {}
  train_random:
    DATASETS.TRAIN: [algebra_random_train]
    DATASETS.VAL: [algebra_random_val]
TESTS:
  h1_random_model_is_indifferent:
    A: train_random/algebra_random_test
    B: train_random/algebra_correct_test
    HYPOTHESIS: equal
    MARGIN: 0.15
  h2_bias_hurts_on_random:
    A: train_random/algebra_random_test
    B: train_correct/algebra_random_test
    HYPOTHESIS: greater
  h3_biased_model_prefers_correct:
    A: train_correct/algebra_correct_test
    B: train_correct/algebra_random_test
    HYPOTHESIS: greater
  h4_bias_helps_on_correct:
    A: train_correct/algebra_correct_test
    B: train_random/algebra_correct_test
    HYPOTHESIS: greater
