# What conda-forge provides best. `make` then installs vsa and its other needs with pip.
name: vsa
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - detectron2=0.6
  - matplotlib-base
  - numba
  - pip
  - scipy
  - timm
