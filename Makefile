PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test bench

# A three-minute study of torpedo chess; it prints where the report is.
demo: .venv/.installed
	$(BIN)/ruleshift study torpedo --minutes 3

test: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto --dist loadfile
	@command -v chromium >/dev/null || echo "The browser tests were skipped. To run them, put" \
	  "chromium on PATH: 'apt install chromium' or 'dnf install chromium', or link to Chrome."

# Speed and strength beside the peers. For the long form: make bench ARGS=--full
bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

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
