PYTHON ?= python3
BIN := .venv/bin
PEERS := .venv-benchmarks/bin

.PHONY: demo test lint format calibration benchmark

demo: .venv/installed
	$(BIN)/python examples/make_demo_files.py build/demo
	$(BIN)/finalist select build/demo/digits_predictions.csv --target digit --tolerance 0.01
	$(BIN)/finalist fit build/demo/tumours.csv --target diagnosis \
		--groups build/demo/tumour_groups.csv --holdout 0.25 --save build/demo/tumours.model

test: .venv/installed
	$(BIN)/python -m pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

calibration: .venv/installed
	$(BIN)/python -m benchmarks.calibration

# One thread for every side, and no settings that would override OpenBLAS's own choice of kernels.
benchmark: .venv-benchmarks/installed
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
		$(PEERS)/python -m benchmarks $(ONLY)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

.venv-benchmarks/installed: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-benchmarks
	$(PEERS)/python -m pip install --quiet --editable . --requirement benchmarks/requirements.txt
	touch $@
