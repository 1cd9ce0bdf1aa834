"""The chance of winning a game from each score, by which a hand's points are weighed."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from euchre_agents.bots.bot import Bot
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_env.core.engine import LONE_EUCHRE_POINTS, MAX_HANDS, team_of
from euchre_env.core.rules import Rules
from euchre_env.core.state import TEAMS, Array
from euchre_env.core.state_arrays import new_tables, rules_from_record

US = 0
"""In a pair of teams, the index of the team whose side is taken."""
THEM = 1
"""In a pair of teams, the index of the other team."""
_SAMPLE_HANDS = 20_000


class WinTable(NamedTuple):
    """Both are indexed by whether we deal, the points that we need, and those that they need."""

    chance: Array
    scale: Array  # points per unit of chance, such that a hand's result varies as its points do


class MatchEquity:
    """What the hand of one view means to its seat's team."""

    def __init__(self, view: Any) -> None:
        self.team = team_of(int(view.seat))
        self._we_deal = int(team_of(view.dealer) == self.team)
        self._sides = [self.team, 1 - self.team]
        self._needed = view.rules.target_score - view.score[self._sides]
        rules = rules_from_record(view.rules)
        most = max(rules.target_score, *self._needed) + LONE_EUCHRE_POINTS
        self._table = win_table(rules, int(most))

    @property
    def scale(self) -> float:
        """Points per unit of winning chance."""
        return float(self._table.scale[self._we_deal, *self._needed])

    def reward(self, points: Array) -> Array:
        """How far such `points` move the chance of winning, in the units of `scale`."""
        before = self._table.chance[self._we_deal, *self._needed]
        return (self.chance_after(points) - before) * self.scale  # type: ignore[no-any-return]

    def chance_after(self, points: Array) -> Array:
        """The chance of winning the game once the hand has paid `points`, `[..., TEAMS]`."""
        needed = np.maximum(self._needed - points[..., self._sides], 0)
        return self._table.chance[1 - self._we_deal, needed[..., US], needed[..., THEM]]  # type: ignore[no-any-return]


@lru_cache(64)
def win_table(rules: Rules, most_needed: int) -> WinTable:
    """What follows if every hand ends as often each way as between heuristics."""
    results, shares = _hand_results(replace(rules, target_score=Rules().target_score))
    needs = np.arange(most_needed + 1)
    dealing = np.arange(2)[:, None, None, None]
    paid = np.stack([results[:, ::-1], results])[..., None, None]  # [we deal, result, side, 1, 1]
    we_need = np.clip(needs[:, None] - paid[:, :, US], 0, most_needed)
    they_need = np.clip(needs - paid[:, :, THEM], 0, most_needed)
    chance = np.full((2, len(needs), len(needs)), 0.5)
    for _ in range(MAX_HANDS):
        chance[:, 0, :], chance[:, :, 0] = 1, 0
        following = chance[1 - dealing, we_need, they_need]
        chance[:, 1:, 1:] = np.einsum("r,drij->dij", shares, following)[:, 1:, 1:]
    variance = np.einsum("r,drij->dij", shares, (following - chance[:, None]) ** 2)
    points_variance = np.cov(results[:, US] - results[:, THEM], aweights=shares, ddof=0)
    return WinTable(chance, np.sqrt(points_variance / np.maximum(variance, 1e-12)))


@lru_cache(64)
def _hand_results(rules: Rules) -> tuple[Array, Array]:
    """The ways a hand ends, as points for the dealer's team and the other, and their shares."""
    states = new_tables(0, np.arange(_SAMPLE_HANDS), rules)
    Lineup([Bot("heuristic")]).play(states, same_seats(0, len(states)))
    views = states["current"]
    sides = (views["dealer"][:, None] + np.arange(TEAMS)) % TEAMS
    paid = np.take_along_axis(views["points"], sides, 1)
    results, counts = np.unique(paid.view(np.int64), return_counts=True)  # a pair as one number
    return results.view(np.int32).reshape(-1, TEAMS), counts / len(states)
