"""The disk cache of compiled code is never stale, and its failures cost only time."""

import os
import re
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba.core import event

from euchre_env._support.jit import jitable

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


def test_code_that_was_saved_for_other_types_is_not_loaded(tmp_path):
    """Two processes that save at once can leave the index pointing to the other's file."""
    make_package(tmp_path, 1)
    entry = tmp_path / "euchre_probe" / "entry.py"
    entry.write_text(
        ENTRY.replace("answer():", "answer(x=0):").replace("doubled()", "doubled() + x")
    )
    answer(tmp_path, "from euchre_probe.entry import answer; answer(); answer(0.5)")
    first, second = sorted(tmp_path.rglob("*.nbc"))
    first.write_bytes(second.read_bytes())
    assert answer(tmp_path)[0] == 2


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_a_terminal_shows_a_spinner_only_while_code_compiles(tmp_path):
    def shown():
        terminal, stderr = os.openpty()
        code = "import sys; from euchre_probe.entry import answer; answer(); sys.exit('end')"
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, stderr=stderr)
        with os.fdopen(terminal, "rb", buffering=0) as screen, os.fdopen(stderr):
            return screen.read(1 << 16).decode()

    make_package(tmp_path, 1)
    assert re.fullmatch(r"(compiling .\r)+ {11}\rend\s+", shown())
    assert shown().strip() == "end"


def test_a_helper_is_compiled_once_for_all_integer_widths():
    @jitable
    def is_wide(number):
        return number << 40 > 0

    @numba.njit
    def caller(narrow, wide):
        return is_wide(narrow) and is_wide(wide) and is_wide(1)

    with event.install_recorder("numba:run_pass") as passes:
        assert caller(np.int8(1), np.int64(1))
    names = [record.data["name"] for _, record in passes.buffer if record.is_start]
    assert sum("native_lowering" in name and "is_wide" in name for name in names) == 1
