PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEVELOPING := .venv/.developing

.PHONY: demo test lint test-slow test-install docs bench

demo: $(INSTALLED)
	@$(BIN)/python tools/demo.py

test: lint
	$(BIN)/pytest -q -n auto

lint: $(DEVELOPING)
	$(BIN)/ruff check -q .
	$(BIN)/ruff format -q --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/python tools/guards.py

# The tests that start many processes: kills at each request, the demo, and sixteen agents on one queue.
test-slow: $(DEVELOPING)
	$(BIN)/pytest -q -n auto -m slow

# Builds a wheel and installs it, and the git URL, into clean environments.
test-install: $(DEVELOPING)
	$(BIN)/pytest -q -n auto -m install

docs: $(DEVELOPING)
	$(BIN)/python -m tools.reference

bench: $(DEVELOPING)
	$(BIN)/python -m bench

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -e .
	@touch $@

$(DEVELOPING): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -e '.[dev]'
	@touch $(INSTALLED) $@
