# Trained on true equations only, but each symbol is read without its neighbours.
_BASE_: recognition.yaml
OUTPUT_DIR: output/correctness/remedy
MODEL:
  META_ARCHITECTURE: isolated_symbol_cnn
