"""The interface that every agent has."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext

from euchre_env.actions import ACTION_NAMES
from euchre_env.errors import EuchreError
from euchre_env.state import Array
from euchre_env.view import View, Views


class AgentError(EuchreError):
    """An agent crashed, hung or answered illegally."""


class Agent(ABC):
    """Decides from views alone and keeps no memory, so one instance serves any seats and tables."""

    name = "agent"
    fingerprint: str | None = None  # a hash of the weights, parameters or source
    batch_size = 512  # tables that a match plays at once: fewer for a slow agent
    thread_safe = False  # whether a match may call `act` from several threads

    @abstractmethod
    def act(self, views: Views) -> Array:
        """One legal action id for each view."""

    def __call__(self, view: View) -> str:
        """The action for one view, by name."""
        if not view.legal:
            raise EuchreError(f"seat {view.seat} has no action to take in this view")
        return ACTION_NAMES[int(self.act(Views.of([view]))[0])]

    def on_one_core(self) -> AbstractContextManager[None]:
        """While a match spreads its tables over the cores, no call should spread further."""
        return nullcontext()

    def close(self) -> None:  # noqa: B027 - most agents hold nothing
        """Release what the agent holds, such as a process."""


def agent_failure(name: str, problem: str, view: View) -> AgentError:
    return AgentError(f"agent {name} {problem}\nview: {view.to_json()}")
