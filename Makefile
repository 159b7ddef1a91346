# Every target sets up what it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint generate bench simulate wheel-check

demo: .venv/.run
	$(BIN)/flysearch-wh demo

test: .venv/.test
	$(BIN)/pytest -n auto -q

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint queries
	$(BIN)/lint-imports

generate: .venv/.run
	$(BIN)/python docs/generate.py

bench: .venv/.test
	$(BIN)/python benchmarks/speed.py $(ARGS)

simulate: .venv/.test
	$(BIN)/python benchmarks/simulate.py

wheel-check: .venv/.lint
	bash .ci/wheel-check

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/.test: .venv/.run
	$(BIN)/pip install -q -e '.[test]'
	touch $@

.venv/.lint: .venv/.test
	$(BIN)/pip install -q -e '.[lint]'
	touch $@
