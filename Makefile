PYTHON ?= python3
BIN := .venv/bin
CHAMPION := $(BIN)/euchre train --out runs/champion-v2
PORTABLE := $(BIN)/euchre train --out runs/portable
MORE_GUESTS := --set guest_partner_share=0.4 --set guest_opponents_share=0.3
LOWEST_UV := VIRTUAL_ENV=.venv-lowest .venv-lowest/bin/uv pip
X86_PYTHON := .venv-x86/conda/bin/python-haswell
# Importing every test would be slow under emulation, so pytest gets only the files that it needs.
X86_TEST_FILES = $(shell grep -rl --include='test_*.py' pytest.mark.x86 tests | sort)
# Many tests wait for a process or a browser, so three at once keep two cores busy.
QUICK_TESTS := -q --numprocesses=3 --dist=worksteal

# The installs skip compiling to bytecode, so Python must cache what it imports. Otherwise every
# process that a test starts would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-heavy test-frameworks test-web test-cuda test-lowest test-x86 lint figures baselines champion portable golden docs

demo: .venv/product
	$(BIN)/euchre demo

test: .venv/tools browser
	$(BIN)/euchre compile
	OMP_NUM_THREADS=1 $(BIN)/pytest $(QUICK_TESTS) --precompiled

# Each of these needs a large install, and gets an environment of its own.
test-heavy: test-frameworks test-web test-cuda test-lowest test-x86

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

test-x86: .venv-x86/tools | qemu
	NUMBA_CACHE_DIR=$(CURDIR)/.venv-x86/numba OMP_NUM_THREADS=1 $(X86_PYTHON) -m pytest -q -m x86 $(X86_TEST_FILES)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# This measures each table that benchmarks/tables.json lacks. All of them take hours.
figures: .venv/tools baselines
	$(BIN)/python -m benchmarks

# This measures each algorithm that benchmarks/baselines.json lacks, in about 40 minutes of CPU time.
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

# Python and torch come from conda-forge, because torch's x86 wheel needs gigabytes of CUDA.
.venv-x86/torch: constraints.txt | qemu
	$(PYTHON) -m venv --clear .venv-x86
	.venv-x86/bin/pip install -q uv
	CONDA_OVERRIDE_GLIBC=2.28 micromamba create -q -y --no-pyc --prefix $(CURDIR)/.venv-x86/conda \
		--platform linux-64 --override-channels -c conda-forge \
		python=3.11 pytorch-cpu==$$(sed -n 's/^torch==\([0-9.]*\).*/\1/p' constraints.txt)
	touch $@

# The rest are the wheels that users get, NumPy included. uv installs them without being emulated.
.venv-x86/tools: .venv-x86/torch pyproject.toml tests/x86/python-haswell
	cp tests/x86/python-haswell $(X86_PYTHON)
	.venv-x86/bin/uv pip install -q --python $(X86_PYTHON) --reinstall-package numpy \
		-c constraints.txt -e ".[onnx]" pytest hypothesis
	touch $@

.PHONY: qemu
qemu:
	@command -v micromamba >/dev/null || { echo "Install micromamba first." >&2; exit 1; }
	@command -v qemu-x86_64 >/dev/null && test -f /usr/x86_64-linux-gnu/lib/libc.so.6 || \
	if [ "$$(id -u)" = 0 ] && command -v apt-get; then \
		apt-get update -qq && \
		apt-get install -y -qq --no-install-recommends qemu-user libc6-amd64-cross >/dev/null; \
	else echo "Install the Debian packages qemu-user and libc6-amd64-cross first." >&2; exit 1; fi

# The tests use the system's Chromium or Chrome where there is one, and else Playwright's.
.PHONY: browser
browser: .venv/tools
	@command -v chromium || command -v google-chrome || \
	if [ "$$(id -u)" = 0 ] && command -v apt-get; then \
		apt-get update -qq && apt-get install -y -qq chromium >/dev/null; \
	else $(BIN)/playwright install chromium; fi
