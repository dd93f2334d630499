# As many weights, but each symbol is read with the whole sum in view, and every sum is true.
_BASE_: sums_narrow.yaml
OUTPUT_DIR: output/reading/sums_wide
READING:
  DILATIONS: [3, 9, 18]
DATASETS:
  TRAIN: [sums_true_train]
