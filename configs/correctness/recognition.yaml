# Stages 2 and 3: read the eight symbols of a - b = c, having seen only true equations.
_BASE_: base.yaml
OUTPUT_DIR: output/correctness/recognition
MODEL:
  META_ARCHITECTURE: symbol_cnn
DATASETS:
  TRAIN: [subtraction_correct_train]
  VAL: [subtraction_correct_val]
  TEST:
    - subtraction_correct_test
    - subtraction_random_test
    - subtraction_near_miss_test
    - subtraction_noise_test
SOLVER:
  MAX_ITER: 2000
  IMS_PER_BATCH: 32
  WEIGHT_DECAY: 0.1
