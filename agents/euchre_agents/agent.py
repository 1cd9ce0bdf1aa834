"""The interface that every agent has, and the checks that all agents share."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from euchre_env.core.actions import ACTION_NAMES, action_id
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_env.view import View, Views

DEFAULT_TIMEOUT = 15.0  # A user's agent has this many seconds for one answer.
MAX_TIMEOUT = 86_400
MAX_BATCH_SIZE = 1 << 20


class AgentError(EuchreError):
    """An agent crashed, hung or answered illegally."""


class Agent(ABC):
    """A policy. It decides from views alone and keeps no memory, so it can serve many tables."""

    name = "agent"
    fingerprint: str | None = None  # It changes whenever the agent's play may change.
    declares_fingerprint = False  # A user chose the fingerprint, so another agent may have it too.
    batch_size = 512  # A match gives one call of `act` at most this many views.
    thread_safe = False  # A match may call `act` from several threads at once.
    isolated = False  # `for_one_seat` gives copies that share nothing with each other.

    @abstractmethod
    def act(self, views: Views) -> Array:
        """Return one legal action id for each view, as integers `[views]`."""

    def __call__(self, view: View) -> str:
        """Return the name of the action for one view."""
        views = Views.of([view])
        require_turn(views)
        return ACTION_NAMES[action_id(self.act(views)[0])]

    @property
    def tables_at_once(self) -> int:
        """How many tables a match plays side by side. A slow agent wants few."""
        return self.batch_size

    def for_one_seat(self) -> AbstractContextManager["Agent"]:
        """Give the agent for one seat of one table, where it cannot learn another seat's cards."""
        return nullcontext(self)

    def on_one_core(self) -> AbstractContextManager[None]:
        """Keep each call of `act` on one core, while the caller uses the others."""
        return nullcontext()

    def close(self) -> None:  # noqa: B027 - Most agents hold nothing.
        """Release what the agent holds, such as a process."""


def require_turn(views: Views) -> None:
    """Refuse a batch in which some view has no legal action. Every `act` starts with this."""
    legal = views.records["legal"]
    if np.count_nonzero(legal) != len(legal):
        row = int(legal.argmin())
        view = views[row]
        cause = "the hand is over" if view.phase == "over" else "it is not its turn"
        raise EuchreError(f"seat {view.seat} has no action to take in view {row}: {cause}")


def agent_failure(name: str, problem: str, view: View) -> AgentError:
    """Build the error for a failed agent, with the view as JSON so that it can be repeated."""
    return AgentError(f"agent {name} {problem}\nview: {view.to_json()}")


def checked_timeout(timeout: float) -> float:
    if not 0 < timeout <= MAX_TIMEOUT:
        raise EuchreError(f"timeout must be above 0 and at most {MAX_TIMEOUT} s, not {timeout}")
    return timeout


def name_of(code: object) -> str:
    """The default name of a user's function or object."""
    return getattr(code, "__name__", type(code).__name__)
