"""Any program as an agent: views go to its stdin as JSON lines, and it prints the actions."""

import copy
import os
import shlex
import shutil
import signal
import subprocess
import threading
import weakref
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO

import numpy as np

from euchre_agents.agent import Agent, AgentError, agent_failure, require_turn
from euchre_agents.external.fingerprints import hash_of_program
from euchre_env.core.actions import action_id
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_env.view import Views

MAX_LINE = 1000
_GRACE_SECONDS = 0.5
_START_TIMEOUTS = 4  # a first answer may take so many: a program may have to load or compile


class ProcessAgent(Agent):
    """Views are sent ahead of the answers, which must come back in the same order.

    The program starts with the first question.
    """

    def __init__(self, command: str, timeout: float) -> None:
        self.name, self.timeout = f"exec:{command}", timeout
        try:
            self._words = split_command(command, windows=os.name == "nt")
        except ValueError as error:
            raise EuchreError(f"cannot start {self.name}: {error}") from None
        program = shutil.which(self._words[0]) if self._words else None
        if program is None:
            raise EuchreError(f"cannot start {self.name}: there is no such executable program")
        self._folder, self._program = Path.cwd(), Path(program).absolute()
        self._running: _Process | None = None
        self._hash_files()

    def for_one_seat(self) -> AbstractContextManager[Agent]:
        """A process of its own, since a program can remember what it is shown."""
        self._hash_files()  # as they are now, for the processes that are about to read them
        own_copy = copy.copy(self)
        own_copy._running = None
        return closing(own_copy)

    def act(self, views: Views) -> Array:
        require_turn(views)
        process = self._running = self._running or self._start()
        process.ask("".join(view.to_json() + "\n" for view in views).encode())
        actions = np.empty(len(views), np.int64)
        for row in range(len(views)):
            try:
                actions[row] = action_id(process.answer(self.timeout))
                if row + 1 == len(views) and process.has_more():
                    raise EuchreError("it wrote more lines than it was sent; log to stderr")
            except EuchreError as error:
                self.close()
                raise agent_failure(self.name, f"failed: {error}", views[row]) from None
        return actions

    def close(self) -> None:
        if self._running:
            self._running.stop()

    def _hash_files(self) -> None:
        self.fingerprint = hash_of_program(self._words, self._program, self._folder)

    def _start(self) -> "_Process":
        try:
            return _Process([str(self._program), *self._words[1:]], self._folder)
        except (OSError, ValueError) as error:
            raise AgentError(f"cannot start {self.name}: {error}") from None


def split_command(command: str, windows: bool) -> list[str]:
    """As a shell would. On Windows a backslash separates folders, and escapes nothing."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", "" if windows else "\\"
    return list(words)


class _Process:
    def __init__(self, words: list[str], folder: Path) -> None:
        self._process = subprocess.Popen(
            words, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        # A thread on each pipe, so that a program that stops reading or writing cannot block us.
        self._questions: SimpleQueue[bytes | None] = SimpleQueue()
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        for pump, pipe, queue in (
            (_send, self._process.stdin, self._questions),
            (_receive, self._process.stdout, self._answers),
        ):
            threading.Thread(target=pump, args=(pipe, queue), daemon=True).start()
        self._timeouts = _START_TIMEOUTS
        self.stop = weakref.finalize(self, _stop, self._process, self._questions)

    def ask(self, lines: bytes) -> None:
        self._questions.put(lines)

    def answer(self, timeout: float) -> str | int:
        timeout, self._timeouts = timeout * self._timeouts, 1
        try:
            ended = self._process.returncode is not None and self._answers.empty()
            line = b"" if ended else self._answers.get(timeout=timeout)
        except Empty:
            raise EuchreError(f"no answer in {timeout:g} s; does it flush stdout?") from None
        if not line:
            self.stop()
            raise EuchreError(f"it exited with status {self._process.returncode}")
        text = line.decode(errors="replace").strip()
        return int(text) if text.isdecimal() else text

    def has_more(self) -> bool:
        return not self._answers.empty() and bool(self._answers.get())


def _send(pipe: IO[bytes], questions: SimpleQueue[bytes | None]) -> None:
    with suppress(OSError), pipe:
        while (lines := questions.get()) is not None:
            pipe.write(lines)
            pipe.flush()


def _receive(pipe: IO[bytes], answers: SimpleQueue[bytes]) -> None:
    with pipe:
        while line := pipe.readline(MAX_LINE):
            answers.put(line)
    answers.put(b"")


def _stop(process: subprocess.Popen[bytes], questions: SimpleQueue[bytes | None]) -> None:
    questions.put(None)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE_SECONDS)
    if hasattr(os, "killpg"):  # its children too
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
