"""Action values from one seat's view: the network rolls each action out over likely worlds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.rewards import Stakes
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_agents.search.beliefs import likely_worlds
from euchre_agents.search.sampler import MAX_SAMPLES
from euchre_env._support.bits import to_list
from euchre_env.core.state import NONE, Array
from euchre_env.core.state_arrays import try_step
from euchre_env.errors import EuchreError, whole_number

MAX_WORLDS = 50_000
_PROPOSALS_PER_WORLD, _BEFORE_THE_CALL = 10, 3  # passes alone rule out few worlds


@dataclass(frozen=True)
class Trial:
    """Some actions, each played out on the same worlds."""

    actions: list[int]
    weights: Array  # [worlds], adding up to 1
    ends: Array  # VIEW [actions, worlds]: the finished hands
    stakes: Stakes

    @property
    def points(self) -> Array:
        """`[actions, worlds]`: what the viewer's team gained on the other."""
        paid, team = self.ends["points"], self.stakes.team
        return np.asarray(paid[..., team] - paid[..., 1 - team], float)

    @property
    def win_chances(self) -> Array:
        """`[actions, worlds]`: that team's chance of winning the game afterwards."""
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
        worlds: int,
        seed: int,
        actions: Sequence[int] | None = None,
        oversampling: int = 1,
    ) -> Trial:
        """Try `actions`, by default all legal ones, from the first of `views`.

        `oversampling` multiplies the proposals that the worlds are picked from.
        """
        view, worlds = views[0], whole_number("deals", worlds, 1, MAX_WORLDS)
        actions = to_list(view.legal) if actions is None else list(actions)
        per_world = _BEFORE_THE_CALL if view.maker == NONE else _PROPOSALS_PER_WORLD
        proposals = min(worlds * per_world * oversampling, MAX_SAMPLES)
        start, weights = likely_worlds(self.judge, views, worlds, proposals, seed)
        states = start.take(np.tile(np.arange(len(start)), len(actions)))
        try_step(states, np.arange(len(states)), np.repeat(actions, len(start)))
        self._lineup.play(states, same_seats(0, len(states)), stop_early=True)
        return Trial(actions, weights, states["current"].reshape(len(actions), -1), Stakes(view))
