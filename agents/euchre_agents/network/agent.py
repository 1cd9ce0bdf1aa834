"""A trained network as an agent: its policy, and its estimates of advantages and values."""

import copy
from abc import abstractmethod
from collections.abc import Mapping
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from euchre_agents.agent import Agent, checked_temperature, one_hot, require_turn
from euchre_agents.candidates import MAX_LEGAL, allowed_actions
from euchre_agents.network.architecture import Architecture
from euchre_agents.network.compiled import WORKSPACE, choose_action, estimate_action, run_trunk
from euchre_agents.network.fingerprints import sampling_fingerprint
from euchre_agents.network.kernels import filled_slots, list_actions
from euchre_agents.network.packing import pack
from euchre_agents.network.policy import advantage, greedy_slot
from euchre_agents.network.softmax import softmax
from euchre_env._support.bits import has, size
from euchre_env._support.jit import entry_point
from euchre_env.core.actions import ACTIONS
from euchre_env.core.record_arrays import ViewArray
from euchre_env.core.state import NONE, Array
from euchre_env.view import Views

T = TypeVar("T")


class Estimates(NamedTuple, Generic[T]):
    """A network's outputs for a list of actions in each view. A slot is a position in that list.

    `scores` and `points` are meaningful only as differences within one view.
    """

    scores: T  # [views, slots]: the greedy action has the highest score.
    points: T  # [views, slots]: each action's value, in points.
    values: T  # [views]: the reward that the seat to act expects from this hand.


class NetworkAgent(Agent):
    """A network as an agent, which also reports its estimates.

    It is greedy, and takes the action with the highest score, unless its `temperature` is above 0.

    The temperature changes only `act`, `probabilities`, the name and the fingerprint. A search or a
    judge always rolls out the greedy policy, so it gives the same results with `SPEC@T` as with
    `SPEC`.

    Once a hand's result is certain, its remaining cards do not affect the reward, and a network
    plays them arbitrarily.
    """

    batch_size = 2048
    thread_safe = True

    def __init__(self, architecture: Architecture, name: str, fingerprint: str | None) -> None:
        self.architecture = architecture
        self.name = name
        self.fingerprint = fingerprint
        self._temperature = 0.0
        self._greedy: Self | None = None  # This is the agent that a sampling copy was made from.
        self._mixed_name: str | None = None  # The name without an @, if that means a mixed policy.

    @property
    def temperature(self) -> float:
        """The temperature that it samples at, in points, or 0 if it is greedy."""
        return self._temperature

    def at_temperature(self, temperature: float) -> Self:
        """The same network as the agent `SPEC@temperature`, which is greedy for 0.

        It samples from the softmax of `advantages / temperature` over the actions that it chooses
        among, with the random bits of each view's `seed`. This agent does not change.
        """
        temperature = checked_temperature(temperature)
        greedy = self._greedy or self
        if not temperature:
            return greedy
        sampling = copy.copy(greedy)
        sampling._greedy = greedy
        sampling._set_temperature(temperature)
        sampling.name = name_at(self._mixed_name or greedy.name, temperature)
        sampling.fingerprint = sampling_fingerprint(greedy.fingerprint, temperature)
        return sampling

    def as_stored(self, play_temperature: float) -> Self:
        """Return the agent that this greedy network's checkpoint names.

        If that is a mixed policy, it takes over the name, and this agent becomes `NAME@0`.
        """
        if not play_temperature:
            return self
        self._mixed_name = self.name
        self.name = name_at(self._mixed_name, 0)
        mixed = self.at_temperature(play_temperature)
        mixed.name = self._mixed_name
        return mixed

    @abstractmethod
    def estimate(self, views: ViewArray, actions: Array) -> Estimates[Array]:
        """The network's raw outputs for `Views.records` and a list of legal actions in each.

        `actions` is int8 `[views, slots]`, and -1 marks an empty slot.
        """

    def advantages(self, views: Views) -> Array:
        """Each action's value less that of the greedy action, in points, as `[views, ACTIONS]`.

        It is 0 for the greedy action, negative for the other legal ones, and -inf for the rest.
        """
        advantages, _ = self._advantages_and_values(views)
        return advantages

    def action_values(self, views: Views) -> Array:
        """The Q-values, which are `values` plus `advantages`, as `[views, ACTIONS]`."""
        advantages, values = self._advantages_and_values(views)
        return advantages + values[:, None]

    def probabilities(self, views: Views, temperature: float | None = None) -> Array:
        """The policy that `act` follows, as float64 `[views, ACTIONS]`. It is one-hot if greedy.

        With a `temperature` in points, it is the policy of `at_temperature(temperature)` instead.
        """
        temperature = self.temperature if temperature is None else checked_temperature(temperature)
        if not temperature:
            return one_hot(self.at_temperature(0).act(views))
        require_turn(views)
        actions = _action_slots(views.records, self.architecture.candidates)
        scores, points = np.zeros((2, *actions.shape), np.float32)
        # As in `act`, the network is not run where there is only one action to choose.
        rows = np.flatnonzero(actions[:, 1] != NONE)
        if len(rows):
            scores[rows], points[rows], _ = self.estimate(views.records.take(rows), actions[rows])
        return _softmax_policy(actions, scores, points, temperature)

    def values(self, views: Views) -> Array:
        """The reward that the seat to act expects from this hand, as `[views]`."""
        require_turn(views)
        no_actions = np.full((len(views), 1), NONE, np.int8)
        return self.estimate(views.records, no_actions).values

    def _set_temperature(self, temperature: float) -> None:
        self._temperature = temperature

    def _advantages_and_values(self, views: Views) -> tuple[Array, Array]:
        require_turn(views)
        view_records = views.records
        actions = _action_slots(view_records, False)
        scores, points, values = self.estimate(view_records, actions)
        only_candidates = self.architecture.candidates
        advantages = _advantages(view_records, only_candidates, actions, scores, points)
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

    def estimate(self, views: ViewArray, actions: Array) -> Estimates[Array]:
        return Estimates(*_estimate(self.record, self.weights, views, actions))

    def _set_temperature(self, temperature: float) -> None:
        super()._set_temperature(temperature)
        self.record = self.record.copy()  # The greedy agent keeps the original.
        self.record["temperature"] = temperature


def name_at(name: str, temperature: float) -> str:
    """Return the name of the agent `name` when it samples at a temperature."""
    return f"{name}@{repr(temperature).removesuffix('.0')}"


@entry_point
def _action_slots(view_records: ViewArray, only_candidates: bool) -> Array:
    actions = np.empty((len(view_records), MAX_LEGAL), np.int8)
    for row in range(len(view_records)):
        list_actions(row, view_records, only_candidates, actions)
    return actions


@entry_point
def _advantages(
    view_records: ViewArray, only_candidates: bool, actions: Array, scores: Array, points: Array
) -> Array:
    """`[views, ACTIONS]` advantages, from the `[views, slots]` estimates of all legal actions."""
    advantages = np.full((len(view_records), ACTIONS), -np.inf, np.float32)
    for row, view in enumerate(view_records):
        allowed = allowed_actions(view, only_candidates)
        best_slot = NONE
        for slot in range(size(view.legal)):
            is_better = best_slot == NONE or scores[row, slot] > scores[row, best_slot]
            if is_better and has(allowed, actions[row, slot]):
                best_slot = slot
        for slot in range(size(view.legal)):
            advantages[row, actions[row, slot]] = advantage(points[row], slot, best_slot)
    return advantages


@entry_point
def _softmax_policy(actions: Array, scores: Array, points: Array, temperature: float) -> Array:
    """`[views, ACTIONS]` probabilities, from the `[views, slots]` estimates of allowed actions."""
    probabilities = np.zeros((len(actions), ACTIONS))
    advantages = np.empty(MAX_LEGAL)
    by_slot = np.empty(MAX_LEGAL)
    for row in range(len(actions)):
        count = filled_slots(actions[row])
        greedy = greedy_slot(scores[row], count)
        for slot in range(count):
            advantages[slot] = advantage(points[row], slot, greedy)
        softmax(advantages[:count], temperature, by_slot)
        for slot in range(count):
            probabilities[row, actions[row, slot]] = by_slot[slot]
    return probabilities


@entry_point
def _act(networks: Array, weights: Array, view_records: ViewArray) -> Array:
    """The action in each view. A view without a legal action raises IndexError."""
    actions = np.empty(len(view_records), np.int64)
    workspaces = np.empty(1, WORKSPACE)
    for row, view in enumerate(view_records):
        if not view.legal:
            raise IndexError
        actions[row] = choose_action(networks[0], weights, view, workspaces[0])
    return actions


@entry_point
def _estimate(
    networks: Array, weights: Array, view_records: ViewArray, actions: Array
) -> tuple[Array, Array, Array]:
    network = networks[0]
    scores = np.zeros(actions.shape, np.float32)
    points = np.zeros(actions.shape, np.float32)
    values = np.empty(len(view_records), np.float32)
    workspaces = np.empty(1, WORKSPACE)
    for row, view in enumerate(view_records):
        values[row] = run_trunk(network, weights, view, workspaces[0])
        for slot in range(actions.shape[1]):
            action = int(np.int64(actions[row, slot]))
            if action != NONE:
                estimate = estimate_action(network, weights, view, action, workspaces[0])
                scores[row, slot], points[row, slot] = estimate
    return scores, points, values
