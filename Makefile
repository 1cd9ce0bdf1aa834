PYTHON ?= python3
BIN := .venv/bin
CHAMPION := $(BIN)/euchre train --out runs/champion-v2
PORTABLE := $(BIN)/euchre train --out runs/portable
MORE_GUESTS := --set guest_partner_share=0.4 --set guest_opponents_share=0.3
LOWEST_UV := VIRTUAL_ENV=.venv-lowest .venv-lowest/bin/uv pip
# Many tests wait for a process or a browser, so three at once keep two cores busy.
QUICK_TESTS := -q --numprocesses=3 --dist=worksteal

# The installs skip compiling to bytecode, so Python must cache what it imports. Otherwise every
# process that a test starts would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-heavy test-frameworks test-web test-cuda test-lowest lint figures baselines champion portable golden docs

demo: .venv/product
	$(BIN)/euchre demo

test: .venv/tools browser
	$(BIN)/euchre compile
	OMP_NUM_THREADS=1 $(BIN)/pytest $(QUICK_TESTS) --precompiled

# Each of these needs a large install, and gets an environment of its own.
test-heavy: test-frameworks test-web test-cuda test-lowest

test-frameworks:
	$(PYTHON) -m venv .venv-frameworks
	.venv-frameworks/bin/pip install -q -c constraints.txt -e ".[examples,onnx,openspiel,sb3]" dm-tree pytest hypothesis
	.venv-frameworks/bin/pytest -q -m heavy tests/test_examples.py tests/agents/test_nfsp.py tests/training

test-web: .venv/tools
	npm install --prefix examples/web --no-package-lock
	$(BIN)/pytest -q -m heavy tests/agents/test_onnx.py

test-cuda:
	$(PYTHON) -m venv .venv-cuda
	.venv-cuda/bin/pip install -q -c constraints.txt -e ".[cuda]" pytest hypothesis
	.venv-cuda/bin/pytest -q -m heavy tests/agents/test_ptx.py

test-lowest: .venv-lowest/tools browser
	OMP_NUM_THREADS=1 .venv-lowest/bin/pytest $(QUICK_TESTS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# This measures each table that benchmarks/tables.json lacks. All of them take about five core-hours.
figures: .venv/tools baselines
	$(BIN)/python -m benchmarks

# This measures each algorithm that benchmarks/baselines.json lacks, in about 35 minutes of CPU time.
baselines: .venv/product
	$(BIN)/python -m benchmarks.baselines

# Each stage ends at a learning rate of zero. A run that was stopped resumes where it was.
champion: .venv/product
	test -d runs/champion-v2 || $(CHAMPION) --config checkpoints/champion-v2.toml --hands 6000000
	$(CHAMPION) --resume --hands 6000000
	$(CHAMPION) --resume --hands 12000000
	$(CHAMPION) --resume --hands 24000000
	$(CHAMPION) --resume --hands 68000000 $(MORE_GUESTS)
	$(CHAMPION) --resume --hands 92000000 $(MORE_GUESTS)

portable: .venv/tools
	test -d runs/portable || $(PORTABLE) --config checkpoints/portable.toml
	$(PORTABLE) --resume
	$(BIN)/euchre export runs/portable --out checkpoints/portable.onnx

golden: .venv/tools
	$(BIN)/python -m tests.fixtures.regenerate

docs: .venv/tools
	$(BIN)/python -m docs.figures
	$(BIN)/python docs/vectors.py > docs/observation-vectors.json
	$(BIN)/python -m docs.reference

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --no-compile -c constraints.txt -e .
	touch $@

.venv/tools: .venv/product
	$(BIN)/pip install -q --no-compile -c constraints.txt -e ".[dev]"
	touch $@

# Our dependencies are pinned to their lower bounds in pyproject.toml, and the tools are the newest.
.venv-lowest/tools: pyproject.toml
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/pip install -q uv
	$(LOWEST_UV) compile -q --resolution lowest-direct --extra onnx --extra openspiel --extra sb3 pyproject.toml -o .venv-lowest/pins.txt
	$(LOWEST_UV) install -q -c .venv-lowest/pins.txt -e ".[dev]"
	touch $@

# The tests use the system's Chromium or Chrome where there is one, and else Playwright's.
.PHONY: browser
browser: .venv/tools
	@command -v chromium || command -v google-chrome || \
	if [ "$$(id -u)" = 0 ] && command -v apt-get; then \
		apt-get update -qq && apt-get install -y -qq chromium >/dev/null; \
	else $(BIN)/playwright install chromium; fi
