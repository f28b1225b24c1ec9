VENV := .venv
BIN := $(VENV)/bin
IS_SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c '$(IS_SUPPORTED)' 2>/dev/null && echo $$python && break; done)
# pip compiles on one core, which takes longer than the rest of the installation.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
EXPORT := $(BIN)/uv export --quiet --no-hashes --no-emit-project --no-header --no-annotate

unexport PYTHONDONTWRITEBYTECODE

# The path reaches the shell as a variable, so that spaces, quotes and dollar signs in it stay as they are.
unexport INPUT
export CLAIMBASE_INPUT := $(value INPUT)

.PHONY: run ui install-dev install-train test test-training faults lint dictionary pin

run: $(VENV)/.installed
	@$(BIN)/claimbase run $${CLAIMBASE_INPUT:+-- "$$CLAIMBASE_INPUT"}

ui: $(VENV)/.installed
	@$(BIN)/claimbase ui

install-dev: $(VENV)/.installed-dev

install-train: install-dev
	$(INSTALL) --constraint requirements-dev.txt --requirement requirements-train.txt

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

test-training: install-train
	$(BIN)/pytest -q tests/training

faults: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n 2 tests/faults --faults 50 --lives 40

dictionary: $(VENV)/.installed
	$(BIN)/python -m claimbase.warehouse.dictionary > docs/dictionary.md
	$(BIN)/python -m claimbase.stages.diagram > docs/graph.md

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# uv.lock names the index that resolved it, so only its pins are kept.
pin: $(VENV)/.installed-dev
	$(EXPORT) --output-file requirements.txt
	$(EXPORT) --output-file requirements-dev.txt --extra dev
	rm uv.lock

$(VENV)/.installed: requirements.txt pyproject.toml
	@test -n "$(PYTHON)" || { echo "claimbase needs Python 3.11 to 3.14. Name one with PYTHON=/path/to/python." >&2; exit 1; }
	@echo "Installing claimbase into $(VENV). This takes a minute or two, once." >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(INSTALL) --no-deps --requirement requirements.txt --editable .
	@$(BIN)/python -m compileall -qq -j 0 -x '/tests?/' $(VENV)/lib || true
	@touch $@

$(VENV)/.installed-dev: requirements-dev.txt $(VENV)/.installed
	@echo "Installing the test tools into $(VENV)." >&2
	@$(INSTALL) --no-deps --requirement requirements-dev.txt
	@touch $@
