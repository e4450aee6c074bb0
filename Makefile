PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
HAS_GPU := $(shell nvidia-smi -L >/dev/null 2>&1 && echo yes)
# The tests start many processes, and each would translate the sources again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test bench gpu-check

# A three-minute study of torpedo chess; it prints where the report is.
demo: .venv/.installed
	$(BIN)/ruleshift study torpedo --minutes 3

# Checking types as if on Windows finds every POSIX-only call.
test: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy --platform win32
	$(BIN)/pytest -q -n auto --dist loadfile
	@command -v chromium >/dev/null || echo "The browser tests were skipped. To run them, put" \
	  "chromium on PATH: 'apt install chromium' or 'dnf install chromium', or link to Chrome."

# Speed and strength beside the peers. For the long form: make bench ARGS=--full
bench: .venv/.installed-bench $(if $(HAS_GPU),.venv/.installed-gpu)
	$(BIN)/python -m benchmarks $(ARGS)

# On a real GPU: the kernels' tests, the speed targets, and the Elo after 8 minutes of chess.
gpu-check: .venv/.installed-gpu
	$(BIN)/python -m benchmarks.gpu
	$(BIN)/pytest -q tests/gpu
	$(BIN)/python -m benchmarks gpu
	run=runs/gpu-check-$$(date +%Y%m%d-%H%M%S) && \
	  $(BIN)/ruleshift train chess --from-scratch --minutes 8 --device cuda --out $$run && \
	  $(BIN)/python -m benchmarks elo --model $$run

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(PIP) --editable '.[dev]'
	touch $@

.venv/.installed-bench: .venv/.installed-dev benchmarks/requirements.txt
	$(PIP) --requirement benchmarks/requirements.txt
	touch $@

.venv/.installed-gpu: .venv/.installed-bench benchmarks/requirements-gpu.txt
	$(PIP) --editable '.[cuda]' --requirement benchmarks/requirements-gpu.txt
	touch $@
