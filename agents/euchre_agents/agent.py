"""The interface that every agent has."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from euchre_env.core.actions import ACTION_NAMES, action_id
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_env.view import View, Views


class AgentError(EuchreError):
    """An agent crashed, hung or answered illegally."""


class Agent(ABC):
    """Decides from views alone and keeps no memory, so one instance serves any seats and tables."""

    name = "agent"
    fingerprint: str | None = None  # a hash of the weights, parameters or source
    declares_fingerprint = False  # whether a user chose the fingerprint, so that it is not unique
    batch_size = 512  # tables that a match plays at once: fewer for a slow agent
    thread_safe = False  # whether a match may call `act` from several threads

    @abstractmethod
    def act(self, views: Views) -> Array:
        """`[views]`: one legal action id for each view."""

    def __call__(self, view: View) -> str:
        """The action for one view, by name."""
        views = Views.of([view])
        require_turn(views)
        return ACTION_NAMES[action_id(self.act(views)[0])]

    def for_one_seat(self) -> AbstractContextManager["Agent"]:
        """The agent as it sits in one seat of one table, where it can learn of no other's cards."""
        return nullcontext(self)

    def on_one_core(self) -> AbstractContextManager[None]:
        """While a match spreads its tables over the cores, no call should spread further."""
        return nullcontext()

    def close(self) -> None:  # noqa: B027 - most agents hold nothing
        """Release what the agent holds, such as a process."""


def require_turn(views: Views) -> None:
    """Every `act` starts with this: there is no answer to a view without a legal action."""
    legal = views.records["legal"]
    if np.count_nonzero(legal) != len(legal):
        row = int(legal.argmin())
        view = views[row]
        cause = "the hand is over" if view.phase == "over" else "it is not its turn"
        raise EuchreError(f"seat {view.seat} has no action to take in view {row}: {cause}")


def agent_failure(name: str, problem: str, view: View) -> AgentError:
    return AgentError(f"agent {name} {problem}\nview: {view.to_json()}")
