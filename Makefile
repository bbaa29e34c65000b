PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

# Tests and benchmarks start the program many times. Without its bytecode, each start compiles it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick lint docs

demo: .venv/has-rolltrace
	@$(BIN)/rolltrace demo

# Tests against a control plane mostly wait, so two files run at once.
test: .venv/has-test
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

# The tests that need no control plane and no browser.
test-quick: .venv/has-test
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/cluster -m "not browser" $(ARGS)

docs: .venv/has-rolltrace
	$(BIN)/python scripts/write_docs.py

lint: .venv/has-test .venv/has-lint lint-page
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-rolltrace: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[$*]'
	@touch $@

-include scripts/*.mk benchmarks/*.mk
