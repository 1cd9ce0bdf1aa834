"""Any program as an agent: views go to its stdin as JSON lines, and it prints the actions."""

import hashlib
import os
import shlex
import signal
import subprocess
import threading
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO

import numpy as np

from euchre_agents.agent import Agent, agent_failure
from euchre_env.actions import action_id
from euchre_env.errors import EuchreError
from euchre_env.state import Array
from euchre_env.view import Views

MAX_LINE = 1000
_GRACE_SECONDS = 0.5


class ProcessAgent(Agent):
    """Views are sent ahead of the answers, which must come back in the same order."""

    def __init__(self, command: str, timeout: float) -> None:
        self.name, self.timeout = f"exec:{command}", timeout
        try:
            words = shlex.split(command)
            self._process = subprocess.Popen(
                words or [""], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise EuchreError(f"cannot start {self.name}: {error}") from None
        self.fingerprint = _hash_of_files(words)
        # A thread on each pipe, so that a program that stops reading or writing cannot block us.
        self._questions: SimpleQueue[bytes | None] = SimpleQueue()
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        for pump, pipe, queue in (
            (_send, self._process.stdin, self._questions),
            (_receive, self._process.stdout, self._answers),
        ):
            threading.Thread(target=pump, args=(pipe, queue), daemon=True).start()
        self._stop = weakref.finalize(self, _stop, self._process, self._questions)

    def act(self, views: Views) -> Array:
        self._questions.put("".join(view.to_json() + "\n" for view in views).encode())
        actions = np.empty(len(views), np.int64)
        for row in range(len(views)):
            try:
                actions[row] = action_id(self._answer())
                if row + 1 == len(views) and not self._answers.empty() and self._answers.get():
                    raise EuchreError("it wrote more lines than it was sent; log to stderr")
            except EuchreError as error:
                self.close()
                raise agent_failure(self.name, f"failed: {error}", views[row]) from None
        return actions

    def close(self) -> None:
        self._stop()

    def _answer(self) -> str | int:
        try:
            ended = self._process.returncode is not None and self._answers.empty()
            line = b"" if ended else self._answers.get(timeout=self.timeout)
        except Empty:
            raise EuchreError(f"no answer in {self.timeout:g} s; does it flush stdout?") from None
        if not line:
            self.close()
            raise EuchreError(f"it exited with status {self._process.returncode}")
        text = line.decode(errors="replace").strip()
        return int(text) if text.isdecimal() else text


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


def _hash_of_files(words: Iterable[str]) -> str:
    """A hash of the command and of the files that it names."""
    digest = hashlib.sha256()
    for word in words:
        digest.update(os.fsencode(word))
        with suppress(OSError):
            if Path(word).is_file():
                digest.update(Path(word).read_bytes())
    return digest.hexdigest()
