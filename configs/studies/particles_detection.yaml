# The correctness paper's Table 5. For Detectron2: CONFIG correctness/particles_detectron2.yaml
TITLE: "Detecting colliding particles"
RUNS_DIR: output/studies/correctness_runs
CONFIG: correctness/particles_yolo.yaml
SEEDS: [0, 1, 2]
METRICS: [mAP]
VARIANTS:
  train_correct: {}
  train_random:
    DATASETS.TRAIN: [particles_random_train]
    DATASETS.VAL: [particles_random_val]
TESTS:
  h1_random_model_is_indifferent:
    A: train_random/particles_random_test
    B: train_random/particles_correct_test
    HYPOTHESIS: equal
    MARGIN: 0.15
  h2_bias_hurts_on_random:
    A: train_random/particles_random_test
    B: train_correct/particles_random_test
    HYPOTHESIS: greater
  h3_biased_model_prefers_correct:
    A: train_correct/particles_correct_test
    B: train_correct/particles_random_test
    HYPOTHESIS: greater
  h4_bias_helps_on_correct:
    A: train_correct/particles_correct_test
    B: train_random/particles_correct_test
    HYPOTHESIS: greater
