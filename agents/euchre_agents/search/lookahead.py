"""Action values from one seat's view: the network rolls each action out over likely worlds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.rewards import Stakes
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_agents.search import habits
from euchre_agents.search.beliefs import Belief, believe
from euchre_env._support.threads import map_in_threads, slices
from euchre_env.core.engine import team_of
from euchre_env.core.state import SEATS, Array
from euchre_env.core.state_arrays import try_step
from euchre_env.errors import EuchreError, whole_number

MAX_WORLDS = 100_000
_HANDS_PER_WORLD, _LEAST_HANDS = 3, 200  # that are weighed for a seat
_ROLLOUTS_PER_PIECE = 256


@dataclass(frozen=True)
class Trial:
    """Some actions, each played out on the same worlds."""

    ends: Array  # VIEW [actions, worlds]: the finished hands
    weights: Array  # [worlds], as in a `Belief`
    noise: Array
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
        return weighted_mean(values, self.weights, self.noise)


def weighted_mean(values: Array, weights: Array, noise: Array) -> tuple[Array, Array]:
    """Of each row of `values`, with its standard error."""
    mean = values @ weights
    return mean, np.sqrt((values - mean[..., None]) ** 2 @ noise)


class Lookahead:
    """The `judge` plays every seat, but for `opponents` whose policy is known."""

    def __init__(self, judge: Agent, opponents: Agent | None = None) -> None:
        if not isinstance(judge, NetworkAgent):
            raise EuchreError(f"looking ahead takes a trained network, which {judge.name} is not")
        self.judge, self._known = judge, opponents
        self._lineup = Lineup([judge, opponents] if opponents else [judge])

    def believe(self, views: Array, worlds: int, seed: int, threads: int = 1) -> Belief:
        """For the first of `views`."""
        worlds = whole_number("deals", worlds, 1, MAX_WORLDS)
        ours = habits.of_stranger(self.judge)
        theirs = habits.of_known(self._known) if self._known else ours
        by_seat = [theirs if place else ours for place in self._places(views)]
        hands = max(_LEAST_HANDS, _HANDS_PER_WORLD * worlds)
        return believe(views, by_seat, worlds, hands, seed, threads)

    def roll_out(self, states: Array, actions: Sequence[int], threads: int = 1) -> Array:
        """VIEW `[actions, states]`: the hands as they end. One seat is to act in all `states`."""
        tables = states.take(np.tile(np.arange(len(states)), len(actions)))
        try_step(tables, np.arange(len(tables)), np.repeat(actions, len(states)))
        seats = same_seats(self._places(states["current"]), len(tables))

        def play(piece: slice) -> None:
            self._lineup.play(tables[piece], seats[piece], stop_early=True)

        size = _ROLLOUTS_PER_PIECE if threads > 1 else len(tables)
        list(map_in_threads(play, slices(len(tables), size), threads))
        return tables["current"].reshape(len(actions), -1)

    def try_actions(
        self, views: Array, actions: Sequence[int], worlds: int, seed: int, threads: int = 1
    ) -> Trial:
        """From the first of `views`."""
        states, weights, noise = self.believe(views, worlds, seed, threads)
        return Trial(self.roll_out(states, actions, threads), weights, noise, Stakes(views[0]))

    def _places(self, views: Array) -> list[int]:
        team = team_of(views["seat"][0])
        return [int(self._known is not None and team_of(seat) != team) for seat in range(SEATS)]
