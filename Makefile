PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
QUERY ?= generate a secure random token for a password reset
export QUERY

.PHONY: demo test lint clean

# The demo keeps its own ledger, so that it leaves yours alone.
demo: .venv/.base .demo/index
	SOTTOVOCE_HOME=.demo/home $(BIN)/sottovoce search "$$QUERY" --engine .demo/index --top 5

test: .venv/.dev
	$(BIN)/python -m pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf .venv .demo .bench dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || (rm -rf .venv; false)

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.base

.demo/index: | .venv/.base
	@mkdir -p .demo
	$(BIN)/python scripts/demo_corpus.py > .demo/docstrings.jsonl
	$(BIN)/sottovoce index .demo/docstrings.jsonl --out $@
