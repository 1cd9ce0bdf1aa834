"""A user's Python agent in a worker process. This module holds both ends of the protocol.

The worker reads a line of JSON with the spec, and replies with the agent's attributes in JSON.
Each question after that has three parts: a byte that asks for actions or for probabilities, the
number of views, and the bytes of their VIEW records. The worker replies in hexadecimal: with a line
of action ids for each call of the user's code, or with a line of float64 probabilities for each
view. After a failure it replies with `!` and an error message.

A question for the instances of an agent with memory has a byte of its own. Before the views, it has
each view's table as an int64, and then each view's reset as a byte.
"""

import io
import json
import math
import sys
from contextlib import closing
from typing import Any, BinaryIO

import numpy as np

from euchre_agents.agent import MAX_BATCH_SIZE, AgentError, require_no_memory, require_turn
from euchre_agents.external.loading import load_object
from euchre_agents.external.process import FIRST_ANSWER_TIMEOUTS, ProcessAgent
from euchre_agents.external.python import PythonAgent
from euchre_env._support.processes import Process, private_pipes
from euchre_env._support.threads import slices
from euchre_env.core.actions import ACTIONS
from euchre_env.core.record_arrays import empty_views
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_env.table import Table
from euchre_env.view import Views

MIN_LOAD_SECONDS = 30
_ATTRIBUTES = (
    "name",
    "fingerprint",
    "batch_size",
    "thread_safe",
    "batched",
    "has_probabilities",
    "has_memory",
)
_COUNT_BYTES = 8
_ASK_ACTIONS = b"a"
_ASK_PROBABILITIES = b"p"
_ASK_INSTANCES = b"i"
_ERROR = b"!"
# A round trip to the worker costs more than a call of `act`, so one question holds several batches.
_CALLS_PER_QUESTION = 8
_MAX_LINE_BYTES = 2 * MAX_BATCH_SIZE + 1  # two hexadecimal digits for each action id, and a newline


class WorkerAgent(ProcessAgent):
    """The agent `PATH.py:NAME` or `MODULE:NAME`.

    A Python spec is also loaded once beforehand, to read its attributes. Loading may take 30
    seconds, or four times the timeout if that is longer. What the agent prints goes to stderr.
    Unless you set `OMP_NUM_THREADS`, each process gets half of the cores. The agent may use a
    process pool of its own, with any start method.

    On Linux the processes are forks of a server, and start in milliseconds. On macOS and Windows
    each is a new Python, which takes about a second.
    """

    declares_fingerprint = True

    def __init__(self, spec: str, timeout: float) -> None:
        super().__init__(spec, timeout)
        self._request = json.dumps({"spec": spec, "path": list(map(str, sys.path))})
        self._load_seconds = max(MIN_LOAD_SECONDS, FIRST_ANSWER_TIMEOUTS * timeout)
        self.exit_seconds = self._load_seconds  # The user's `close` may need time to save files.
        # A temporary worker reads the attributes, and reports any error in loading at once.
        # It is then stopped, so that an idle agent holds no process.
        process, self._attributes = self._load()
        process.stop(self.exit_seconds)
        self.name = self._attributes["name"]
        self.fingerprint = self._attributes["fingerprint"]
        self.batch_size = self._attributes["batch_size"]
        self.thread_safe = self._attributes["thread_safe"]
        self.has_memory = self._attributes["has_memory"]
        self.timeout = self._attributes["timeout"] or timeout

    @property
    def tables_at_once(self) -> int:
        if self._attributes["batched"] and not self.has_memory:
            return self.batch_size * _CALLS_PER_QUESTION
        return super().tables_at_once

    def probabilities(self, views: Views) -> Array:
        require_no_memory(self)
        if not self._attributes["has_probabilities"]:
            return super().probabilities(views)
        require_turn(views)
        question = _question(_ASK_PROBABILITIES, views)
        answers = self._exchange(views, question, ACTIONS * np.dtype(float).itemsize)
        return np.frombuffer(answers).reshape(-1, ACTIONS)

    def _start(self) -> Process:
        process, attributes = self._load()
        if attributes["fingerprint"] != self.fingerprint:
            raise EuchreError("its fingerprint has changed since it was first loaded")
        return process

    def _load(self) -> tuple[Process, dict[str, Any]]:
        process = Process.of_module(__name__, self._folder, _MAX_LINE_BYTES)
        process.send(f"{self._request}\n".encode())
        try:
            line = process.read_line(self._load_seconds)
        except EuchreError as error:
            process.stop(0)
            raise EuchreError(f"cannot load {self.name}: {error}") from None
        if line.startswith(_ERROR):
            raise EuchreError(json.loads(line[1:]))
        return process, json.loads(line)

    def _encode(self, views: Views) -> bytes:
        return _question(_ASK_ACTIONS, views)

    def _encode_for_instances(self, views: Views, tables: Array, resets: Array) -> bytes:
        return _question(
            _ASK_INSTANCES, views, tables.astype(np.int64).tobytes() + resets.tobytes()
        )

    def _decode(self, line: bytes) -> bytes:
        if line.startswith(_ERROR):
            raise AgentError(json.loads(line[1:]))
        return bytes.fromhex(line.decode())


def _question(kind: bytes, views: Views, before_views: bytes = b"") -> bytes:
    count = len(views).to_bytes(_COUNT_BYTES)
    records = np.ascontiguousarray(views.records).view(np.uint8)
    return b"".join([kind, count, before_views, records.data])


def prepare() -> None:
    """Load the compiled code that most agents use, once for all the workers that are forked."""
    Table().views().observations()


def main() -> None:
    """Run the worker: load the agent, and answer questions until stdin is closed."""
    stdin, answers = private_pipes()
    questions = io.BufferedReader(stdin)
    request = json.loads(questions.readline())
    sys.path[:] = request["path"]
    np.random.seed()  # Forked workers would otherwise all draw the same numbers.
    sys.dont_write_bytecode = True  # Cached bytecode would hide an edit made within a second.
    try:
        # The parent process enforces the timeout.
        agent = PythonAgent(load_object(request["spec"]), math.inf, request["spec"])
        attributes = {name: getattr(agent, name) for name in _ATTRIBUTES}
        attributes["timeout"] = agent.timeout if agent.timeout < math.inf else None
        answers.write(f"{json.dumps(attributes)}\n".encode())
        with closing(agent):
            _answer_questions(agent, questions, answers)
    except EuchreError as error:
        answers.write(_ERROR + f"{json.dumps(str(error))}\n".encode())


def _answer_questions(agent: PythonAgent, questions: BinaryIO, answers: BinaryIO) -> None:
    while kind := questions.read(1):
        count = int.from_bytes(questions.read(_COUNT_BYTES))
        if kind == _ASK_INSTANCES:
            tables = np.frombuffer(questions.read(count * np.dtype(np.int64).itemsize), np.int64)
            resets = np.frombuffer(questions.read(count), bool)
        for batch in slices(count, agent.batch_size):
            view_records = empty_views(batch.stop - batch.start)
            questions.readinto(view_records.view(np.uint8))  # type: ignore[attr-defined]
            views = Views(view_records)
            if kind == _ASK_PROBABILITIES:
                lines = [f"{row.tobytes().hex()}\n" for row in agent.probabilities(views)]
                answers.write("".join(lines).encode())
            elif kind == _ASK_INSTANCES:
                for ids in agent.answers_of_instances(views, tables[batch], resets[batch]):
                    answers.write(f"{ids.hex()}\n".encode())
            else:
                for ids in agent.answers(views):
                    answers.write(f"{ids.hex()}\n".encode())
