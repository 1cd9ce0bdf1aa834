"""Calling a function in a Python process of its own. This module holds both ends.

A run needs a process to itself, because its clock, torch's seed, the working folder and the
imported code all belong to a process. A cluster's workers are shared, and outlive a sweep.

The child reads the pickled function from its stdin, and writes the pickled result to its stdout.
When its stdin closes it gets SIGTERM, on which a run saves and stops. That works on every
platform, and also when the parent is killed.
"""

import gc
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from euchre_env._support.processes import private_pipes
from euchre_env.errors import EuchreError

_CHECK_SECONDS = 0.2
_SHOWN_CHARACTERS = 2000  # An error shows this much of the end of the child's output.


class ProcessError(EuchreError):
    """The child failed. A negative `status` is the signal that killed it."""

    def __init__(self, status: int, output: str) -> None:
        super().__init__(f"ended with status {status}: {output[-_SHOWN_CHARACTERS:].strip()}")
        self.status = status


def call_in_new_process(
    pickled_function: bytes, working_folder: Path, check: Callable[[], None]
) -> Any:
    """Return what the function returns. `check` is called all the while, and raises to stop it."""
    command = [sys.executable, "-P", "-m", __name__]
    # Unlike pipes, files cannot fill up and block the child.
    with TemporaryFile() as result, TemporaryFile() as log:
        # The end of this block closes the child's stdin, and waits for it.
        with subprocess.Popen(
            command, bufsize=0, cwd=working_folder, stdin=subprocess.PIPE, stdout=result, stderr=log
        ) as child:
            assert child.stdin
            with suppress(OSError):  # If the child has failed already, its log says why.
                child.stdin.write(f"{pickled_function.hex()}\n".encode())
            while child.returncode is None:
                check()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_CHECK_SECONDS)
        if child.returncode:
            log.seek(0)
            raise ProcessError(child.returncode, log.read().decode(errors="replace"))
        result.seek(0)
        return pickle.load(result)


def _answer_parent() -> None:
    stdin, stdout = private_pipes()
    pickled_function = bytes.fromhex(stdin.readline().decode())
    # An ignored signal is inherited, and this process could then not be stopped.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_stop_when_closed, args=(stdin,), daemon=True).start()
    try:
        function = pickle.loads(pickled_function)
        stdout.write(pickle.dumps(function()))
    except EuchreError as error:
        sys.exit(str(error))
    gc.freeze()  # Collecting torch's objects would delay the exit.


def _stop_when_closed(pipe: BinaryIO) -> None:
    pipe.read()
    # Windows delivers SIGTERM only if the process raises it itself.
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    _answer_parent()
