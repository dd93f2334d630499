BIN := .venv/bin
READY := .venv/.ready
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))
PYTHON ?= python3

.PHONY: quickstart test acceptance lint docs setup

# --resume continues an interrupted run, and only tests a finished one again.
quickstart: $(READY)
	$(BIN)/python tools/train_net.py --config-file configs/quickstart.yaml --resume

# Each process has a cache of its own, and a file's tests share their trained runs.
test: $(READY)
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

acceptance: $(READY)
	$(BIN)/python -m pytest -m acceptance

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/python tools/write_reference.py

setup: $(READY)

$(BIN)/python:
ifneq ($(CONDA),)
	$(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.venv" --file environment.yml
# Detectron2 lists its authors' formatter as a need, which it never imports and pip would report.
	sed -i.bak '/^Requires-Dist: black/d' .venv/lib/python3*/site-packages/detectron2-*/METADATA
else
	@echo "Found no micromamba, mamba or conda: using venv and pip. Detectors cannot be trained with Detectron2."
	$(PYTHON) -m venv .venv
endif

$(READY): setup.py | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@
