PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo quick test test-firefox lint benchmark

demo: $(READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/tiles/demo.sh

quick: .venv/.test
	$(BIN)/pytest -n auto --quick -rf

test: .venv/.test
	$(BIN)/pytest -n auto

test-firefox: .venv/.test
	TEST_BROWSER=firefox $(BIN)/pytest tests/report/html

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.cluster
	$(BIN)/python -m compileall -q src
	$(BIN)/python benchmarks/run.py $(ARGS)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/.test .venv/.lint .venv/.cluster: .venv/.%: $(READY)
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
