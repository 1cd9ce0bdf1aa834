"""A trained network as an agent."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.candidates import MAX_LEGAL, allowed_actions
from euchre_agents.network.architecture import Architecture
from euchre_agents.network.compiled import WORKSPACE, best_action, judge_action, pack, run_trunk
from euchre_agents.network.kernels import list_options
from euchre_env._support.bits import has, size
from euchre_env._support.jit import entry_point
from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import NONE, Array
from euchre_env.view import Views

SOFTNESS = 0.05  # points: the temperature of `probabilities`
LEAST_COST = 1e-4  # keeps the action that it takes ahead of one that plays alike

T = TypeVar("T")


class Estimates(NamedTuple, Generic[T]):
    """A network's opinion of some actions in each view. Only differences within a row count."""

    scores: T  # [views, actions]: it takes the highest
    points: T  # [views, actions]
    values: T  # [views]: the reward that the seat to act expects from this hand


class NetworkAgent(Agent):
    """Takes the action that its network likes best, and gives its numbers."""

    batch_size = 2048
    thread_safe = True

    def __init__(self, architecture: Architecture, name: str, fingerprint: str | None) -> None:
        self.architecture, self.name, self.fingerprint = architecture, name, fingerprint

    @abstractmethod
    def estimate(self, views: Array, actions: Array) -> Estimates[Array]:
        """For VIEW records, and int8 `[views, slots]` of legal actions padded with NONE."""

    def advantages(self, views: Views) -> Array:
        """`[views, ACTIONS]`: what each action costs against the best, as a number of points up
        to 0; -inf where it is not legal."""
        return self._judge(views)[0]

    def action_values(self, views: Views) -> Array:
        """`[views, ACTIONS]`: `values` plus `advantages`."""
        advantages, values = self._judge(views)
        return advantages + values[:, None]

    def probabilities(self, views: Views, temperature: float = SOFTNESS) -> Array:
        """`[views, ACTIONS]`: the softmax of `advantages / temperature`."""
        odds = np.exp(self.advantages(views) / temperature)
        return odds / odds.sum(1, keepdims=True)  # type: ignore[no-any-return]

    def values(self, views: Views) -> Array:
        """`[views]`: the reward that the seat to act expects from this hand."""
        require_turn(views)
        return self.estimate(views.records, np.full((len(views), 1), NONE, np.int8)).values

    def _judge(self, views: Views) -> tuple[Array, Array]:
        require_turn(views)
        records, only_candidates = views.records, self.architecture.candidates
        actions = _legal_actions(records)
        scores, points, values = self.estimate(records, actions)
        return _advantages(records, only_candidates, actions, scores, points), values


class CompiledAgent(NetworkAgent):
    """A built-in network, run by the compiled forward pass."""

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
        except IndexError:  # checking first would cost a single decision a tenth of its time
            require_turn(views)
            raise

    def estimate(self, views: Array, actions: Array) -> Estimates[Array]:
        return Estimates(*_estimate(self.record, self.weights, views, actions))


@entry_point
def _legal_actions(views: Array) -> Array:
    actions = np.empty((len(views), MAX_LEGAL), np.int8)
    for row in range(len(views)):
        list_options(row, views, False, actions)
    return actions


@entry_point
def _advantages(
    views: Array, only_candidates: bool, actions: Array, scores: Array, points: Array
) -> Array:
    advantages = np.full((len(views), ACTIONS), -np.inf, np.float32)
    for row, view in enumerate(views):
        options, best = allowed_actions(view, only_candidates), NONE
        for slot in range(size(view.legal)):
            better = best == NONE or scores[row, slot] > scores[row, best]
            best = slot if better and has(options, actions[row, slot]) else best
        for slot in range(size(view.legal)):
            behind = min(points[row, slot] - points[row, best], -LEAST_COST)
            advantages[row, actions[row, slot]] = 0 if slot == best else behind
    return advantages


@entry_point
def _act(networks: Array, weights: Array, views: Array) -> Array:
    actions, work = np.empty(len(views), np.int64), np.empty(1, WORKSPACE)
    for row, view in enumerate(views):
        if not view.legal:
            raise IndexError
        actions[row] = best_action(networks[0], weights, view, work[0])
    return actions


@entry_point
def _estimate(
    networks: Array, weights: Array, views: Array, actions: Array
) -> tuple[Array, Array, Array]:
    scores, points = np.zeros(actions.shape, np.float32), np.zeros(actions.shape, np.float32)
    values, work = np.empty(len(views), np.float32), np.empty(1, WORKSPACE)
    for row, view in enumerate(views):
        values[row] = run_trunk(networks[0], weights, view, work[0])
        for slot, action in enumerate(actions[row]):
            if action != NONE:
                judged = judge_action(networks[0], weights, view, np.int64(action), work[0])  # type: ignore[arg-type]
                scores[row, slot], points[row, slot] = judged
    return scores, points, values
