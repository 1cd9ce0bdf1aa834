PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-heavy lint benchmark golden docs

demo: .venv/product
	$(BIN)/euchre demo

test: .venv/tools browser
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses=2 --dist=worksteal

# TorchRL and RLlib are large and pin versions of their own, so they get their own environment.
test-heavy:
	$(PYTHON) -m venv .venv-heavy
	.venv-heavy/bin/pip install -q -c constraints.txt -e ".[examples]" pytest hypothesis
	.venv-heavy/bin/pytest -q -m heavy tests/test_examples.py

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/tools
	$(BIN)/python -m benchmarks

golden: .venv/tools
	$(BIN)/python -m tests.fixtures.regenerate

docs: .venv/tools
	$(BIN)/python docs/generate.py
	$(BIN)/python docs/reference.py > docs/reference.md

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/tools: .venv/product
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@

# The tests use the system's Chromium or Chrome where there is one, and else Playwright's.
.PHONY: browser
browser: .venv/tools
	@command -v chromium || command -v google-chrome || \
	if [ "$$(id -u)" = 0 ] && command -v apt-get; then \
		apt-get update -qq && apt-get install -y -qq chromium >/dev/null; \
	else $(BIN)/playwright install chromium; fi
