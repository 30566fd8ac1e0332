PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed

.PHONY: report test test-slow lint benchmarks reference

report: $(READY)
	$(BIN)/rlverify run --effort quick

test: $(READY)
	$(BIN)/pytest -n auto --dist worksteal --ignore tests/suites

test-slow: $(READY)
	$(BIN)/pytest -m slow
	$(BIN)/pytest -n auto tests/suites

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: $(READY)
	$(BIN)/pip install --quiet -c constraints.txt -e ".[benchmarks]"
	for script in benchmarks/*.py; do $(BIN)/python $$script || exit 1; done

reference: $(READY)
	$(BIN)/rlverify run --effort standard --sharpen-effort quick --out reports/reference

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "rlverify needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
