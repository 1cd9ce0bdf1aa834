"""A user's Python object as an agent, called in the process that holds it."""

import copy
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from functools import partial
from typing import Any

import numpy as np

from euchre_agents.agent import (
    MAX_BATCH_SIZE,
    Agent,
    AgentError,
    action_ids,
    agent_failure,
    checked_probabilities,
    has_reset,
    name_of,
    require_no_memory,
    require_turn,
)
from euchre_agents.external.policy import PolicyAgent
from euchre_env.core.actions import ACTIONS, action_id
from euchre_env.core.state import Array
from euchre_env.core.state_arrays import action_array
from euchre_env.errors import EuchreError, whole_number
from euchre_env.view import View, Views

# NumPy takes these faster than their classes, which counts in a call with one view.
_BYTE = np.dtype(np.uint8)
_ID = np.dtype(np.int64)


class PythonAgent(Agent):
    """Wraps a function of one view, an object whose `act` takes a batch, or a class of either.

    A failure becomes an `AgentError` that shows the view. An answer that takes over `timeout`
    seconds is refused only when it arrives, because code in this process cannot be interrupted.

    If the object has memory, it never plays itself. Each seat of each table gets a new instance of
    the class that was given, or else a deep copy of the object.
    """

    declares_fingerprint = True

    def __init__(self, code: Any, timeout: float, spec: str | None = None) -> None:
        self._class = code if isinstance(code, type) else None
        if isinstance(code, type):
            try:
                code = code()
            except Exception as error:
                raise EuchreError(f"cannot make {spec or code}: {error!r}") from error
        self.code = code
        self.batched = hasattr(code, "act")
        if not (self.batched or callable(code)):
            raise EuchreError(f"{spec or code!r} is not an agent: neither callable nor with act()")
        self.has_probabilities = _defines_probabilities(code)
        self.timeout = (code.timeout or timeout) if isinstance(code, PolicyAgent) else timeout
        self.name = getattr(code, "name", Agent.name)
        if self.name == Agent.name or not isinstance(self.name, str):
            self.name = spec or name_of(code)
        self.has_memory = has_reset(code)
        self._instances: dict[tuple[int, int], Any] = {}  # The keys are a table and a seat.
        self._closes_code = True
        # Batches that were played side by side would share the numbers of their tables.
        self.thread_safe = bool(getattr(code, "thread_safe", False)) and not self.has_memory
        size = getattr(code, "batch_size", Agent.batch_size)
        self.batch_size = whole_number(f"the batch_size of {self.name}", size, 1, MAX_BATCH_SIZE)

    @property
    def fingerprint(self) -> str | None:  # type: ignore[override]
        """The object's fingerprint. It is not cached, as it may change while the object learns."""
        declared = getattr(self.code, "fingerprint", None)
        return None if declared is None else str(declared)

    def act(self, views: Views) -> Array:
        require_no_memory(self)
        require_turn(views)
        return _joined_ids(self.answers(views))

    def ask_instances(self, views: Views, tables: Array, resets: Array) -> Array:
        return _joined_ids(self.answers_of_instances(views, tables, resets))

    def probabilities(self, views: Views) -> Array:
        require_no_memory(self)
        if not (self.has_probabilities and len(views)):
            return super().probabilities(views)
        require_turn(views)
        (answer,) = self._guarded_answers(self._ask_probabilities, [views], views)
        return np.frombuffer(bytearray(answer)).reshape(-1, ACTIONS)

    def answers(self, views: Views) -> Iterator[bytes]:
        """Yield the action ids that each call of the user's code gives, one byte for each view."""
        if self.batched:
            return self._guarded_answers(partial(self._ask_batch, self.code), [views], views)
        return self._guarded_answers(partial(self._ask_one, self.code), views, views)

    def answers_of_instances(self, views: Views, tables: Array, resets: Array) -> Iterator[bytes]:
        """As `answers`, for `ask_instances`. Each call of the user's code has one view."""
        keys = list(zip(tables.tolist(), views.records["seat"].tolist(), strict=True))

        def ask(row: int) -> bytes:
            if keys[row] not in self._instances:
                self._instances[keys[row]] = self._new_instance()
            instance = self._instances[keys[row]]
            if resets[row]:
                instance.reset()
            if self.batched:
                return self._ask_batch(instance, views[row : row + 1])
            return self._ask_one(instance, views[row])

        return self._guarded_answers(ask, range(len(views)), views)

    def _guarded_answers(
        self, ask: Callable[[Any], bytes], questions: Iterable[Any], views: Views
    ) -> Iterator[bytes]:
        """Yield `ask(question)` for each question, and turn a failure into an `AgentError`.

        A question is either one view of `views` or the whole batch.
        """
        row = 0
        try:
            for question in questions:
                start = time.monotonic()
                answer = ask(question)
                if time.monotonic() - start > self.timeout:
                    raise EuchreError(f"no answer in {self.timeout:g} s")
                yield answer
                row += 1
        except AgentError:
            raise
        except EuchreError as error:
            raise agent_failure(self.name, f"failed: {error}", views[row]) from error
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            problem = f"crashed: {error!r} at {frame.filename}:{frame.lineno}"
            raise agent_failure(self.name, problem, views[row]) from error

    def for_one_seat(self) -> AbstractContextManager[Agent]:
        if not self.has_memory:
            return super().for_one_seat()
        seated = copy.copy(self)
        seated._instances = {}
        seated._closes_code = False
        return closing(seated)

    def on_one_core(self) -> AbstractContextManager[None]:
        return self.code.on_one_core() if isinstance(self.code, Agent) else super().on_one_core()

    def close(self) -> None:
        owned = [self.code] if self._closes_code else []
        owned += self._instances.values()
        self._instances = {}
        # The stack closes them all, even if one of them fails.
        with ExitStack() as stack:
            for code in owned:
                if hasattr(code, "close"):
                    stack.callback(code.close)

    def _new_instance(self) -> Any:
        if self._class:
            instance = self._class()
        else:
            try:
                instance = copy.deepcopy(self.code)
            except Exception as error:
                raise EuchreError(
                    f"it has memory, so each seat needs a copy of it, and copying gave {error!r}. "
                    "Give its class instead"
                ) from error
        # A function is never copied, and a static or class method belongs to no instance.
        if instance.reset == self.code.reset:
            raise EuchreError(
                "all seats would share its memory: reset() must be a method of an instance"
            )
        return instance

    def _ask_one(self, code: Any, view: View) -> bytes:
        return action_id(code(view)).to_bytes()

    def _ask_batch(self, code: Any, views: Views) -> bytes:
        actions = action_array(action_ids(code.act(views)), len(views))
        out_of_range = actions.view(np.uint64) >= ACTIONS  # A negative id becomes a huge one.
        if np.count_nonzero(out_of_range):
            row = int(out_of_range.argmax())
            problem = f"answered illegally: {actions[row]} is not an action"
            raise agent_failure(self.name, problem, views[row])
        return actions.astype(np.uint8).tobytes()

    def _ask_probabilities(self, views: Views) -> bytes:
        return checked_probabilities(self.name, self.code.probabilities(views), views).tobytes()


def _joined_ids(answers: Iterable[bytes]) -> Array:
    return np.frombuffer(b"".join(answers), _BYTE).astype(_ID)


def _defines_probabilities(code: Any) -> bool:
    """Whether a user's object has `probabilities` of its own, rather than those of `Agent`."""
    method = getattr(code, "probabilities", None)
    return callable(method) and getattr(method, "__func__", None) is not Agent.probabilities
