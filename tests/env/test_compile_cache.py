"""The disk cache of compiled code is never stale, and its failures cost only time."""

import os
import subprocess
import sys

ENTRY = """
from euchre_env._support.jit import entry_point
from euchre_probe.middle import doubled
@entry_point
def answer():
    return doubled()
"""
MIDDLE = """
from euchre_env._support.jit import jitable
from .inner import BASE
@jitable
def doubled():
    return 2 * BASE
"""
CALLER = """
import logging
logging.basicConfig()
logging.getLogger("euchre").setLevel(logging.INFO)
from euchre_probe.entry import answer
print(answer())
"""


def answer(folder, before=""):
    """Call the probe package in a new process, and return its answer and its log."""
    code = before + CALLER
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    return int(run.stdout), run.stderr


def make_package(folder, base):
    package = folder / "euchre_probe"
    package.mkdir(exist_ok=True)
    (package / "constants.py").write_text(f"BASE = {base}")
    if not (package / "entry.py").exists():
        (package / "entry.py").write_text(ENTRY)
        (package / "middle.py").write_text(MIDDLE)
        (package / "inner.py").write_text("from . import constants as c\nBASE = c.BASE")


def test_a_change_behind_absolute_and_relative_imports_recompiles(tmp_path):
    make_package(tmp_path, 1)
    assert "Compiling" in answer(tmp_path)[1]
    assert answer(tmp_path) == (2, "")
    make_package(tmp_path, 4)
    assert answer(tmp_path)[0] == 8


def test_with_no_writable_folder_it_still_runs_and_says_why_it_is_slow(tmp_path):
    make_package(tmp_path, 1)
    read_only = (
        "import tempfile\n"
        "def refuse(*a, **k): raise PermissionError(13, 'Read-only file system')\n"
        "tempfile.TemporaryFile = refuse"
    )
    value, message = answer(tmp_path, read_only)
    assert value == 2
    assert "NUMBA_CACHE_DIR" in message


def test_an_empty_cache_file_costs_one_compile(tmp_path):
    make_package(tmp_path, 1)
    answer(tmp_path)
    for kind in ("nbc", "nbi"):
        next(tmp_path.rglob(f"*.{kind}")).write_bytes(b"")
        assert answer(tmp_path)[0] == 2
    assert answer(tmp_path) == (2, "")
