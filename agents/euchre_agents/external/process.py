"""An agent in another process. Each seat of each table gets a process of its own.

An agent that is given as `PATH.py:NAME`, `MODULE:NAME` or `exec:COMMAND` runs in processes of its
own. A duplicate match starts one for each seat at each of its two tables, so four for a team. No
process sees another seat's cards or the match's memory, and each imports its own modules. It is
killed at the timeout, which is four times as long for its first answer.

So `v2/bot.py:bot` can meet `v1/bot.py:bot`, each with its own `strategy.py`, and an edit takes
effect from the next match.

An object that is passed in Python runs in your process, and shares the match's memory. It is never
given two views of one deal in the same batch, since they would reveal hidden cards. Even so, use a
spec for code that may cheat. If an object is too slow, its answer is refused when it arrives.

The processes are not a sandbox: an agent has your permissions, and can read your files and command
lines. They end with the program that started them, even after `kill -9`. On Windows, one that is
busy at that moment runs until it next reads.
"""

import copy
import threading
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from euchre_agents.agent import Agent, AgentError, agent_failure, require_no_memory, require_turn
from euchre_env._support.processes import Process
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_env.view import Views

# The timeout is this many times longer for a first answer, which may wait for loading or compiling.
FIRST_ANSWER_TIMEOUTS = 4


class ProcessAgent(Agent):
    """Sends a whole batch of views, and then reads lines of answers in the same order.

    A question is one such batch, encoded as bytes. The first question starts the process. After a
    failure, the next question starts a new one.
    """

    isolated = True
    advice_on_silence = ""  # This hint is appended to the error message for a timeout.
    exit_seconds = 0.5  # The process has this long to exit once its stdin is closed.

    def __init__(self, name: str, timeout: float) -> None:
        self.name = name
        self.timeout = timeout
        self._folder = Path.cwd()
        self.__setstate__({})

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_process": None, "_asking": None}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        """A copy of the agent starts a process of its own."""
        vars(self).update(attributes)
        self._process: Process | None = None
        self._asking = threading.Lock()
        self._left_seat = False

    @abstractmethod
    def _start(self) -> Process:
        """Start a process that is ready for questions."""

    @abstractmethod
    def _encode(self, views: Views) -> bytes:
        """Encode a batch of views in the format that the process reads."""

    @abstractmethod
    def _encode_for_instances(self, views: Views, tables: Array, resets: Array) -> bytes:
        """Encode the arguments of `ask_instances` in the format that the process reads."""

    @abstractmethod
    def _decode(self, line: bytes) -> bytes:
        """Decode one line of answers into bytes. An action id takes one byte."""

    @contextmanager
    def for_one_seat(self) -> Iterator[Agent]:
        seated = copy.copy(self)
        try:
            yield seated
        finally:
            # After an error or Ctrl-C, another thread of the match may still be playing.
            # The flag stops that thread from starting a new process.
            seated._left_seat = True
            seated.close()

    def act(self, views: Views) -> Array:
        require_no_memory(self)
        require_turn(views)
        return self._actions(views, self._encode(views))

    def ask_instances(self, views: Views, tables: Array, resets: Array) -> Array:
        return self._actions(views, self._encode_for_instances(views, tables, resets))

    def close(self) -> None:
        process = self._process
        self._process = None
        if process:
            process.stop(0 if self._asking.locked() else self.exit_seconds)

    def _actions(self, views: Views, question: bytes) -> Array:
        ids = self._exchange(views, question, bytes_per_view=1)
        return np.frombuffer(ids, np.uint8).astype(np.int64)

    def _exchange(self, views: Views, question: bytes, bytes_per_view: int) -> bytearray:
        """Send a `question` about `views`, and return the decoded answers, concatenated."""
        answers = bytearray()
        with self._asking:
            try:
                self._ask(question, answers, len(views) * bytes_per_view)
            except BaseException as error:
                self.close()  # Its later answers would be out of step with the questions.
                if isinstance(error, AgentError) or not isinstance(error, EuchreError):
                    raise
                view = views[min(len(answers) // bytes_per_view, len(views) - 1)]
                raise agent_failure(self.name, f"failed: {error}", view) from None
        return answers

    def _ask(self, question: bytes, answers: bytearray, length: int) -> None:
        """Fill `answers` to `length` bytes in place, so the caller can tell which view failed."""
        if self._left_seat:
            raise EuchreError("it has left its seat")
        timeout = self.timeout if self._process else FIRST_ANSWER_TIMEOUTS * self.timeout
        process = self._process = self._process or self._start()
        process.send(question)
        while len(answers) < length:
            answers += self._decode(process.read_line(timeout, self.advice_on_silence))
            timeout = self.timeout
        if process.has_output():
            raise EuchreError("it wrote more lines than it was sent; log to stderr")
