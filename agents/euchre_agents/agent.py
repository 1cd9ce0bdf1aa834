"""The interface that every agent has, and the checks that all agents share."""

import math
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from euchre_env.core.actions import ACTION_NAMES, ACTIONS, action_id
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_env.view import View, Views

DEFAULT_TIMEOUT = 15.0  # A user's agent has this many seconds for one answer.
MAX_TIMEOUT = 86_400
MAX_BATCH_SIZE = 1 << 20
VIEW_PREFIX = "\nview: "  # In the message of an `AgentError`, the view follows this as JSON.
_TABLES_WITH_MEMORY = 32  # Each needs instances of its own, and they gain nothing from batches.
_SUM_TOLERANCE = 0.01  # Probabilities that were rounded to bfloat16 add up to 1 within this.


class AgentError(EuchreError):
    """An agent crashed, answered illegally or took longer than the timeout, by default 15 seconds.

    That stops a match, and in a tournament it disqualifies the agent. The agent's move is never
    replaced by a random one. The message shows the match's seed and the view, which
    `View.from_json` loads for debugging.
    """

    agent: "Agent | None" = None  # The agent that failed, if it was in a match.
    seed: int | None = None  # The seed of that match.


class Agent(ABC):
    """A policy. It decides from views alone, so one instance can serve many tables.

    Your own function or object may have `name`, `fingerprint`, `batch_size`, `thread_safe`,
    `probabilities`, `reset` and `close`, whether or not it derives from this class. With a method
    `reset()` it has memory. Without one, it must remember nothing between calls, and a match does
    not ask it when only one action is legal.

    Asking about the view of a seat that is not to act, or of a finished hand, is an error.
    """

    name = "agent"  # Its name in results. For a user's agent, the default is the spec.
    fingerprint: str | None = None  # It changes whenever the agent's play may change.
    declares_fingerprint = False  # A user chose the fingerprint, so another agent may have it too.
    # A match gives one call of `act` at most this many views. Lower it for a slow agent.
    batch_size = 512
    thread_safe = False  # A match may call `act` from several threads at once.
    runs_users_code = False  # If so, `make` wraps it, so that a failure shows the view.
    isolated = False  # `for_one_seat` gives copies that share nothing with each other.

    @abstractmethod
    def act(self, views: Views) -> Array:
        """Return one legal action id for each view, as integers `[views]`."""

    def probabilities(self, views: Views) -> Array:
        """Return the policy that `act` follows, as float64 `[views, 33]`.

        Each row must add up to 1, and be 0 for illegal actions. By default it is one-hot at the
        action that `act` takes under that view's seed, as it is for `pimc` and `master`. `random`,
        `random-cards`, `novice` and `SPEC@T` give their true mixed policies.
        """
        require_no_memory(self)
        require_turn(views)
        return checked_probabilities(self.name, one_hot(self.act(views)), views)

    def __call__(self, view: View) -> str:
        """Return the name of the action for one view."""
        views = Views.of([view])
        require_turn(views)
        return ACTION_NAMES[action_id(self.act(views)[0])]

    @cached_property
    def has_memory(self) -> bool:
        """Whether it must see every turn of one seat in order, and so cannot be asked directly."""
        return has_reset(self)

    def ask_instances(self, views: Views, tables: Array, resets: Array) -> Array:
        """`act` for an agent with memory. Each row goes, in order, to the instance at its table.

        That instance is first reset if the row's entry in `resets` is true.
        """
        raise NotImplementedError

    @property
    def tables_at_once(self) -> int:
        """How many tables a match plays side by side. A slow agent wants few."""
        return min(self.batch_size, _TABLES_WITH_MEMORY) if self.has_memory else self.batch_size

    def for_one_seat(self) -> AbstractContextManager["Agent"]:
        """Give the agent for one seat of one table, where it cannot learn another seat's cards."""
        return nullcontext(self)

    def on_one_core(self) -> AbstractContextManager[None]:
        """Keep each call of `act` on one core, while the caller uses the others."""
        return nullcontext()

    def close(self) -> None:  # noqa: B027 - Most agents hold nothing.
        """Release what the agent holds, such as a process.

        A match calls this at its end if it was given a spec or a class. Close an instance yourself.
        """


def has_reset(code: object) -> bool:
    """Whether a user's object has the method `reset`, which says that it has memory."""
    return callable(getattr(code, "reset", None))


def memory_error(name: str) -> EuchreError:
    """Build the error for an agent with memory that is asked outside a seat of its own."""
    return EuchreError(
        f"{name} has memory, so it must see each of one seat's turns in order. It can play in a "
        "match or a Gymnasium environment, but cannot be asked about any other position, as it "
        "would be in a search, in a training run's self-play, or as a teacher"
    )


def require_no_memory(agent: Agent) -> None:
    """Refuse an agent that cannot be asked about arbitrary positions."""
    if agent.has_memory:
        raise memory_error(agent.name)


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
    return AgentError(f"agent {name} {problem}{VIEW_PREFIX}{view.to_json()}")


def legal_masks(views: Views) -> Array:
    """Return which actions are legal, as bool `[views, ACTIONS]`."""
    bits: Array = (views.records["legal"][:, None] >> np.arange(ACTIONS)) & 1
    return bits.astype(bool)


def action_ids(actions: Any) -> Any:
    """Convert a batch of actions' names or ids to ids. An array of integers is left unchecked."""
    if isinstance(actions, np.ndarray) and actions.dtype.kind in "iu":
        return actions
    return [action_id(action) for action in actions]


def one_hot(actions: Any) -> Array:
    """Return float64 `[views, ACTIONS]` probabilities that are 1 for each view's action."""
    is_taken: Array = np.asarray(action_ids(actions))[:, None] == np.arange(ACTIONS)
    return is_taken.astype(float)


def checked_probabilities(name: str, answer: Any, views: Views) -> Array:
    """Return an agent's answer as float64 rows that add up to 1, if it is a policy for `views`."""
    probabilities = np.asarray(answer, float)
    shape = (len(views), ACTIONS)
    if probabilities.shape != shape:
        raise EuchreError(f"its probabilities must have shape {shape}, not {probabilities.shape}")

    is_allowed = np.where(legal_masks(views), probabilities >= 0, probabilities == 0)
    if not is_allowed.all():
        row, action = np.argwhere(~is_allowed)[0]
        kind = "legal" if legal_masks(views)[row, action] else "illegal"
        probability = probabilities[row, action]
        problem = f"gave the {kind} action {ACTION_NAMES[action]} a probability of {probability:g}"
        raise agent_failure(name, problem, views[int(row)])

    totals: Array = probabilities.sum(1)
    is_normalised = abs(totals - 1) <= _SUM_TOLERANCE
    if not is_normalised.all():
        row = is_normalised.argmin()
        problem = f"gave probabilities that add up to {totals[row]:g}, not 1"
        raise agent_failure(name, problem, views[int(row)])
    normalised: Array = probabilities / totals[:, None]
    return normalised


def checked_temperature(temperature: object) -> float:
    if not isinstance(temperature, Real) or not 0 <= float(temperature) < math.inf:
        raise EuchreError(
            f"the temperature must be a finite number of points from 0 up, not {temperature!r}"
        )
    return float(temperature)


def checked_timeout(timeout: float) -> float:
    if not 0 < timeout <= MAX_TIMEOUT:
        raise EuchreError(f"timeout must be above 0 and at most {MAX_TIMEOUT} s, not {timeout}")
    return timeout


def name_of(code: object) -> str:
    """The default name of a user's function or object."""
    return getattr(code, "__name__", type(code).__name__)
