# The NS-CL baseline with the paper's settings, on the official CoGenT release under CLEVR.ROOT.
_BASE_: ../clevr/nscl.yaml
OUTPUT_DIR: output/cogent/nscl
DATASETS:
  TRAIN: [cogent_trainA]
  # The release has no other answers on A. vsa warns of the overlap; these configs choose nothing.
  VAL: [cogent_valA]
  TEST: [cogent_valA, cogent_valB]
