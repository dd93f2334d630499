# Experiment III: find two colliding particles in each of three frames.
_BASE_: subtraction_yolo.yaml
OUTPUT_DIR: output/correctness/particles_yolo
DATASETS:
  TRAIN: [particles_correct_train]
  VAL: [particles_correct_val]
  TEST: [particles_correct_test, particles_random_test]
CORRECTNESS:
  # Cells of 5 pixels are too small to hold the centres of two particles.
  YOLO:
    IMAGE_SIZE: [50, 150]
    GRAYSCALE: false
    CHANNELS: [16, 32]
    KERNELS: [5, 3]
    STRIDES: [5, 1]
SOLVER:
  MAX_ITER: 600
TEST:
  EVAL_PERIOD: 300
