# The quickstart's model on rendered data without a bias. The shipped learner is trained with this.
_BASE_: quickstart.yaml
OUTPUT_DIR: output/uniform
DATASETS:
  TRAIN: [rendered_train]
  VAL: [rendered_dev]
  TEST: [rendered_val, rendered_perturb]
