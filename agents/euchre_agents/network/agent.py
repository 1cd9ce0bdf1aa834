"""A trained network as an agent: its greedy policy, and its estimates of advantages and values."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.candidates import MAX_LEGAL, allowed_actions
from euchre_agents.network.architecture import Architecture
from euchre_agents.network.compiled import WORKSPACE, best_action, estimate_action, run_trunk
from euchre_agents.network.kernels import list_actions
from euchre_agents.network.packing import pack
from euchre_env._support.bits import has, size
from euchre_env._support.jit import entry_point
from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import NONE, Array
from euchre_env.view import Views

DEFAULT_TEMPERATURE = 0.05  # points
# Every other action's advantage is at least this many points below that of the action taken, so
# that the highest advantage always identifies it.
MIN_ACTION_GAP = 1e-4

T = TypeVar("T")


class Estimates(NamedTuple, Generic[T]):
    """A network's outputs for a list of actions in each view. A slot is a position in that list.

    `scores` and `points` are meaningful only as differences within one view.
    """

    scores: T  # [views, slots]: the network takes the action with the highest score.
    points: T  # [views, slots]: each action's value, in points.
    values: T  # [views]: the reward that the seat to act expects from this hand.


class NetworkAgent(Agent):
    """An agent that takes the action that its network scores highest, and reports its estimates."""

    batch_size = 2048
    thread_safe = True

    def __init__(self, architecture: Architecture, name: str, fingerprint: str | None) -> None:
        self.architecture = architecture
        self.name = name
        self.fingerprint = fingerprint

    @abstractmethod
    def estimate(self, views: Array, actions: Array) -> Estimates[Array]:
        """The network's raw outputs for `Views.records` and a list of legal actions in each.

        `actions` is int8 `[views, slots]`, and -1 marks an empty slot.
        """

    def advantages(self, views: Views) -> Array:
        """Each action's value less that of the action taken, in points, as `[views, ACTIONS]`.

        It is 0 for the action taken, negative for the other legal ones, and -inf for the rest.
        """
        advantages, _ = self._advantages_and_values(views)
        return advantages

    def action_values(self, views: Views) -> Array:
        """The Q-values, which are `values` plus `advantages`, as `[views, ACTIONS]`."""
        advantages, values = self._advantages_and_values(views)
        return advantages + values[:, None]

    def probabilities(self, views: Views, temperature: float = DEFAULT_TEMPERATURE) -> Array:
        """The softmax of `advantages / temperature`, as `[views, ACTIONS]`.

        The temperature is in points, and is 0.05 by default.
        """
        weights = np.exp(self.advantages(views) / temperature)
        return weights / weights.sum(1, keepdims=True)  # type: ignore[no-any-return]

    def values(self, views: Views) -> Array:
        """The reward that the seat to act expects from this hand, as `[views]`."""
        require_turn(views)
        no_actions = np.full((len(views), 1), NONE, np.int8)
        return self.estimate(views.records, no_actions).values

    def _advantages_and_values(self, views: Views) -> tuple[Array, Array]:
        require_turn(views)
        records = views.records
        actions = _legal_action_slots(records)
        scores, points, values = self.estimate(records, actions)
        advantages = _advantages(records, self.architecture.candidates, actions, scores, points)
        return advantages, values


class CompiledAgent(NetworkAgent):
    """A built-in network that plays through the compiled forward pass, without torch."""

    def __init__(
        self,
        architecture: Architecture,
        tensors: Mapping[str, Array],
        name: str = "network",
        fingerprint: str | None = None,
    ) -> None:
        super().__init__(architecture, name, fingerprint)
        self.record, self.weights = pack(architecture, tensors)

    def act(self, views: Views) -> Array:
        try:
            return _act(self.record, self.weights, views.records)
        except IndexError:
            # Checking the views beforehand would slow a single decision by a tenth.
            require_turn(views)
            raise

    def estimate(self, views: Array, actions: Array) -> Estimates[Array]:
        return Estimates(*_estimate(self.record, self.weights, views, actions))


@entry_point
def _legal_action_slots(views: Array) -> Array:
    actions = np.empty((len(views), MAX_LEGAL), np.int8)
    for row in range(len(views)):
        list_actions(row, views, False, actions)
    return actions


@entry_point
def _advantages(
    views: Array, only_candidates: bool, actions: Array, scores: Array, points: Array
) -> Array:
    """`[views, ACTIONS]` advantages, from the `[views, slots]` estimates of all legal actions."""
    advantages = np.full((len(views), ACTIONS), -np.inf, np.float32)
    for row, view in enumerate(views):
        allowed = allowed_actions(view, only_candidates)
        best_slot = NONE
        for slot in range(size(view.legal)):
            is_better = best_slot == NONE or scores[row, slot] > scores[row, best_slot]
            if is_better and has(allowed, actions[row, slot]):
                best_slot = slot
        for slot in range(size(view.legal)):
            advantage = min(points[row, slot] - points[row, best_slot], -MIN_ACTION_GAP)
            advantages[row, actions[row, slot]] = 0 if slot == best_slot else advantage
    return advantages


@entry_point
def _act(networks: Array, weights: Array, views: Array) -> Array:
    """The greedy action in each view. A view without a legal action raises IndexError."""
    actions = np.empty(len(views), np.int64)
    workspaces = np.empty(1, WORKSPACE)
    for row, view in enumerate(views):
        if not view.legal:
            raise IndexError
        actions[row] = best_action(networks[0], weights, view, workspaces[0])
    return actions


@entry_point
def _estimate(
    networks: Array, weights: Array, views: Array, actions: Array
) -> tuple[Array, Array, Array]:
    network = networks[0]
    scores = np.zeros(actions.shape, np.float32)
    points = np.zeros(actions.shape, np.float32)
    values = np.empty(len(views), np.float32)
    workspaces = np.empty(1, WORKSPACE)
    for row, view in enumerate(views):
        values[row] = run_trunk(network, weights, view, workspaces[0])
        for slot in range(actions.shape[1]):
            action = int(np.int64(actions[row, slot]))
            if action != NONE:
                estimate = estimate_action(network, weights, view, action, workspaces[0])
                scores[row, slot], points[row, slot] = estimate
    return scores, points, values
