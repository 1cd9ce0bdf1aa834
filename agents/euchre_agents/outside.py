"""Users' Python agents. One that crashes, hangs or answers illegally stops the match."""

import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from euchre_agents.agent import Agent, AgentError, agent_failure
from euchre_agents.loading import source_hash
from euchre_env.actions import action_id
from euchre_env.errors import EuchreError
from euchre_env.observation import Suits, is_relative, rename_actions
from euchre_env.state import Array
from euchre_env.tables import action_array
from euchre_env.view import Views

DEFAULT_TIMEOUT = 15.0  # seconds for one answer


class _Hang(BaseException):
    """Not an Exception, so that the agent's own handlers let it through."""


class OutsideAgent(Agent):
    """Calls a user's code. Subclasses say with what, and move `_Watch` along as they go."""

    def __init__(
        self, code: Callable[..., Any], name: str | None = None, timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        self.code, self.timeout = code, timeout
        self.name = name or getattr(code, "__name__", type(code).__name__)
        self.fingerprint = source_hash(code)

    @contextmanager
    def _watched(self, views: Views) -> Iterator["_Watch"]:
        watch = _Watch(self.timeout)
        try:
            with watch.alarm():
                yield watch
        except AgentError:
            raise
        except _Hang:
            problem = f"gave no answer in {self.timeout:g} s"
            raise agent_failure(self.name, problem, views[watch.row]) from None
        except EuchreError as error:
            raise agent_failure(self.name, f"failed: {error}", views[watch.row]) from error
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            problem = f"crashed: {error!r} at {frame.filename}:{frame.lineno}"
            raise agent_failure(self.name, problem, views[watch.row]) from error


class FunctionAgent(OutsideAgent):
    """A function from a `View` to an action, as text or id."""

    def act(self, views: Views) -> Array:
        actions = []
        with self._watched(views) as watch:
            for watch.row, view in enumerate(views):
                watch.since = time.monotonic()
                actions.append(action_id(self.code(view)))
        return np.array(actions, np.int64)


class BatchedAgent(OutsideAgent):
    """A function from `Views` to a sequence of actions."""

    def act(self, views: Views) -> Array:
        with self._watched(views):
            actions = self.code(views)
            if not isinstance(actions, np.ndarray) or actions.dtype.kind not in "iu":
                actions = [action_id(action) for action in actions]
            return action_array(actions, len(views))


class PolicyAgent(OutsideAgent):
    """A function from the environments' observations and masks to action ids, a batch at a time.

    `suits` must be what the policy was trained with.
    """

    batch_size = 2048

    def __init__(
        self,
        policy: Callable[[Array, Array], Any],
        suits: Suits = "absolute",
        name: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        super().__init__(policy, name, timeout)
        self.suits, self._relative = suits, is_relative(suits)
        self.fingerprint = None  # its weights are not in its source

    def act(self, views: Views) -> Array:
        with self._watched(views):
            actions = action_array(self.code(*views.observations(self.suits)), len(views))
        return rename_actions(views.records, self._relative, actions)


class _Watch:
    """Interrupts an answer that takes too long. Python allows that on a POSIX main thread only."""

    def __init__(self, timeout: float) -> None:
        self.timeout, self.row, self.since = timeout, 0, time.monotonic()

    @contextmanager
    def alarm(self) -> Iterator[None]:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if not (on_main_thread and hasattr(signal, "setitimer")):
            yield
            return
        handler = signal.signal(signal.SIGALRM, self._ring)
        timer = signal.setitimer(signal.ITIMER_REAL, self.timeout)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, handler)

    def _ring(self, *_: object) -> None:
        left = self.since + self.timeout - time.monotonic()
        if left <= 0:
            raise _Hang
        signal.setitimer(signal.ITIMER_REAL, left)
