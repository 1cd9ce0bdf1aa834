"""What each action is worth from one seat's view: the network plays it out over likely deals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.lineup import Lineup
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.rewards import Stakes
from euchre_agents.search.beliefs import likely_deals
from euchre_agents.search.sampler import MAX_SAMPLES
from euchre_env.bits import to_list
from euchre_env.errors import EuchreError, whole_number
from euchre_env.state import NONE, SEATS, Array
from euchre_env.tables import try_step

MAX_DEALS = 50_000
_CANDIDATES_PER_DEAL, _BEFORE_THE_CALL = 10, 3  # passes alone rule out few deals


@dataclass(frozen=True)
class Trial:
    """Some actions, each played out on the same deals."""

    actions: list[int]
    weights: Array  # [deals], adding up to 1
    ends: Array  # VIEW [actions, deals]: the finished hands
    stakes: Stakes

    @property
    def points(self) -> Array:
        """`[actions, deals]`: what the viewer's team gained on the other."""
        paid, team = self.ends["points"], self.stakes.team
        return np.asarray(paid[..., team] - paid[..., 1 - team], float)

    @property
    def win_chances(self) -> Array:
        """`[actions, deals]`: that team's chance of winning the game afterwards."""
        return self.stakes.chance_after(self.ends["points"])

    def mean(self, values: Array) -> tuple[Array, Array]:
        """The weighted mean of each row of `values`, and its standard error."""
        mean = values @ self.weights
        return mean, np.sqrt((values - mean[..., None]) ** 2 @ self.weights**2)


class Lookahead:
    def __init__(self, judge: Agent) -> None:
        if not isinstance(judge, NetworkAgent):
            raise EuchreError(f"looking ahead takes a trained network, which {judge.name} is not")
        self.judge = judge
        self._lineup = Lineup([judge])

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
        worlds, weights = likely_deals(self.judge, views, deals, candidates, seed)
        states = worlds.take(np.tile(np.arange(len(worlds)), len(actions)))
        try_step(states, np.arange(len(states)), np.repeat(actions, len(worlds)))
        self._lineup.play(states, np.zeros((len(states), SEATS), np.int8), stop_early=True)
        return Trial(actions, weights, states["current"].reshape(len(actions), -1), Stakes(view))
