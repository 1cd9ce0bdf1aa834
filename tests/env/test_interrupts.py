"""Ctrl-C and SIGTERM take effect even where Python discards exceptions."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")

PROBE = """
import signal
import sys
import threading
import time

from llvmlite.binding import ExecutionEngine, ffi

from euchre_env._support.jit import entry_point


@entry_point
def answer(number):
    return number + 1


def signal_in(owner, method, number):
    '''Send a signal from inside the next call of a method.'''
    original = getattr(owner, method)

    def signalling(*args):
        setattr(owner, method, original)
        signal.raise_signal(number)
        return original(*args)

    setattr(owner, method, signalling)


CALLBACK = ExecutionEngine, "_find_module_ptr"  # LLVM calls it through ctypes.
FINALIZER = ffi.ObjectRef, "__del__"
"""

IN_PYTHON = """
signal.signal(signal.SIGINT, signal.default_int_handler)
for place, argument in ((CALLBACK, 1), (FINALIZER, 1.5)):
    signal_in(*place, signal.SIGINT)
    try:
        answer(argument)
    except KeyboardInterrupt:
        print("interrupted")
    print(answer(argument))
print(signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""

AS_COMMAND = """
from euchre_app.cli import app, main


class Litter:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)


@app.command()
def compiling():
    signal_in(*CALLBACK, signal.SIGTERM)
    answer(1)
    print("went on")


@app.command()
def finalizing():
    Litter()
    time.sleep(60)
    print("went on")


@app.command()
def importing():
    try:
        signal.raise_signal(signal.SIGINT)
    except BaseException:
        raise ImportError("as an extension module reports any failure") from None


@app.command()
def threaded():
    threading.Timer(60, print, ["went on"]).start()  # It stands for a compile in another thread.
    signal.raise_signal(signal.SIGINT)


main()
"""


def run_probe(folder, code, *arguments):
    script = folder / "probe.py"
    script.write_text(PROBE + code)
    command = [sys.executable, script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_ctrl_c_during_a_compile_is_a_keyboard_interrupt_and_the_next_call_works(tmp_path):
    run = run_probe(tmp_path, IN_PYTHON)
    assert run.stderr == ""
    assert run.stdout.split() == ["interrupted", "2", "interrupted", "2.5", "True"]


@pytest.mark.parametrize("command", ["compiling", "finalizing", "importing", "threaded"])
def test_an_interrupted_command_exits_with_130_and_no_traceback(tmp_path, command):
    run = run_probe(tmp_path, AS_COMMAND, command)
    assert "Traceback" not in run.stderr
    assert run.stdout == ""
    assert run.returncode == 130
