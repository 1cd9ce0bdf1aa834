"""What each action is worth from one seat's view: the network plays it out over likely deals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from euchre_agents.agent import Agent
from euchre_agents.lineup import Lineup
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.network.devices import to_tensor
from euchre_agents.network.model import Network
from euchre_agents.network.outcomes import Outcome, Reward, points
from euchre_agents.network.playout import NETWORK, Playout, step
from euchre_agents.search.beliefs import likely_deals
from euchre_agents.search.sampler import MAX_SAMPLES
from euchre_env.bits import to_list
from euchre_env.engine import team_of
from euchre_env.errors import EuchreError, whole_number
from euchre_env.state import NONE, SEATS, Array

MAX_DEALS = 50_000
_CANDIDATES_PER_DEAL, _BEFORE_THE_CALL = 10, 3  # passes alone rule out few deals


@dataclass(frozen=True)
class Trial:
    """Some actions, each played out on the same deals."""

    actions: list[int]
    weights: Array  # [deals], adding up to 1
    outcome: Outcome  # [actions * deals], for the viewer's team

    def table(self, reward: Reward = points) -> Array:
        """`[actions, deals]`"""
        return reward(self.outcome).view(len(self.actions), -1).double().numpy()

    def mean(self, values: Array) -> tuple[Array, Array]:
        """The weighted mean of each row of `values`, and its standard error."""
        mean = values @ self.weights
        return mean, np.sqrt((values - mean[..., None]) ** 2 @ self.weights**2)


class Lookahead:
    def __init__(self, judge: Agent) -> None:
        if not isinstance(judge, NetworkAgent):
            raise EuchreError(f"looking ahead takes a trained network, which {judge.name} is not")
        self.judge = judge
        self._network = Network.fast(judge.network.module, judge.network.inputs)
        self._playout = Playout(self._network, Lineup([None]), temperature=0, stop_early=True)

    def try_actions(
        self,
        views: Array,
        deals: int,
        seed: int,
        actions: Sequence[int] | None = None,
        care: int = 1,
    ) -> Trial:
        """Try `actions`, by default all legal ones, from the first of `views`.

        `care` multiplies the candidates that the deals are picked from.
        """
        view, deals = views[0], whole_number("deals", deals, 1, MAX_DEALS)
        actions = to_list(view.legal) if actions is None else list(actions)
        per_deal = _BEFORE_THE_CALL if view.maker == NONE else _CANDIDATES_PER_DEAL
        candidates = min(deals * per_deal * care, MAX_SAMPLES)
        worlds, weights = likely_deals(self._network, views, deals, candidates, seed)
        states = to_tensor(worlds).repeat(len(actions), 1)
        step(states, torch.tensor(actions).repeat_interleave(len(worlds)))
        self._playout.finish(states, states.new_full((len(states), SEATS), NETWORK))
        teams = torch.full((len(states),), team_of(int(view.seat)))
        return Trial(actions, weights, Outcome.of(states, teams))
