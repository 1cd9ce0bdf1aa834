"""Users' Python agents. One that crashes, hangs or answers illegally stops the match."""

import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Self

import numpy as np

from euchre_agents.agent import Agent, AgentError, agent_failure, require_turn
from euchre_agents.external.deadline import Deadline, Overdue
from euchre_agents.external.fingerprints import hash_of_object
from euchre_agents.external.loading import Code
from euchre_env.core.actions import action_id
from euchre_env.core.state import Array
from euchre_env.core.state_arrays import action_array
from euchre_env.errors import EuchreError, whole_number
from euchre_env.view import Views

DEFAULT_TIMEOUT = 15.0  # seconds for one answer
MAX_TIMEOUT = 86_400
MAX_BATCH_SIZE = 1 << 20


class OutsideAgent(Agent):
    """Calls a user's code: a function of one view, or an object whose `act` takes a batch."""

    def __init__(self, code: Code, spec: str | None, timeout: float) -> None:
        self.code, self.timeout, thing = code, timeout, code.thing
        self._batched = hasattr(thing, "act")
        if not (self._batched or callable(thing)):
            raise EuchreError(f"{spec or thing!r} is not an agent: neither callable nor with act()")
        own_name = getattr(thing, "name", Agent.name)
        named = isinstance(own_name, str) and own_name != Agent.name
        self.name = own_name if named else spec or name_of(thing)
        self.thread_safe = bool(getattr(thing, "thread_safe", False))
        size = getattr(thing, "batch_size", self.batch_size)
        self.batch_size = whole_number(f"the batch_size of {self.name}", size, 1, MAX_BATCH_SIZE)
        self.fingerprint = self._first_fingerprint()

    def act(self, views: Views) -> Array:
        require_turn(views)
        return self.code.call(self._act, views)  # type: ignore[no-any-return]

    def on_one_core(self) -> AbstractContextManager[None]:
        thing = self.code.thing
        return thing.on_one_core() if isinstance(thing, Agent) else super().on_one_core()

    def close(self) -> None:
        if hasattr(self.code.thing, "close"):
            self.code.call(self.code.thing.close)

    def _first_fingerprint(self) -> str | None:
        return getattr(self.code.thing, "fingerprint", None) or hash_of_object(self.code.thing)

    def _act(self, views: Views) -> Array:
        thing, actions = self.code.thing, list[int]()
        try:
            with Deadline(self.timeout) as deadline:
                if self._batched:
                    return _as_ids(deadline.answer(thing.act, views), len(views))
                for view in views:
                    actions.append(action_id(deadline.answer(thing, view)))
        except AgentError:
            raise
        except Overdue:
            problem = f"gave no answer in {self.timeout:g} s"
            raise agent_failure(self.name, problem, views[len(actions)]) from None
        except (Exception, SystemExit) as error:
            raise agent_failure(self.name, _problem(error), views[len(actions)]) from error
        return np.array(actions, np.int64)


class LoadedAgent(OutsideAgent):
    """One that was read from disk into a namespace. `load_again` makes another like it."""

    def __init__(
        self, code: Code, spec: str, timeout: float, load_again: Callable[[], Agent]
    ) -> None:
        self._attribute, self._load_again = spec.rpartition(":")[2], load_again
        super().__init__(code, spec, timeout)

    def __reduce__(self) -> tuple[Callable[[], Agent], tuple[()]]:
        return self._load_again, ()  # pickle cannot find a namespace's functions by name

    def __deepcopy__(self, _: object) -> Self:
        return self  # as a copied function keeps its module

    @property
    def fingerprint(self) -> str | None:
        """Of the files that have run so far, so after a match it takes in late imports too."""
        sources = self.code.namespace and self.code.namespace.sources()
        return hash_of_object(sources, self._attribute, self._own_fingerprint)

    @fingerprint.setter
    def fingerprint(self, own: str | None) -> None:
        self._own_fingerprint = own

    def _first_fingerprint(self) -> str | None:
        return getattr(self.code.thing, "fingerprint", None)


def checked_timeout(timeout: float) -> float:
    if not 0 < timeout <= MAX_TIMEOUT:
        raise EuchreError(f"timeout must be above 0 and at most {MAX_TIMEOUT} s, not {timeout}")
    return timeout


def _as_ids(actions: Any, count: int) -> Array:
    if not isinstance(actions, np.ndarray) or actions.dtype.kind not in "iu":
        actions = [action_id(action) for action in actions]
    return action_array(actions, count)


def _problem(error: BaseException) -> str:
    if isinstance(error, EuchreError):
        return f"failed: {error}"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"crashed: {error!r} at {frame.filename}:{frame.lineno}"


def name_of(thing: object) -> str:
    return getattr(thing, "__name__", type(thing).__name__)
