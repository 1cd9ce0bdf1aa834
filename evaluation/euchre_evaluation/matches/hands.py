"""The facts of finished hands as arrays, for statistics."""

import numpy as np

from euchre_env.core.engine import LONE_EUCHRE_POINTS, TRICKS_TO_MAKE
from euchre_env.core.state import NONE, SEATS, TEAMS, TRICKS, Array


class HandFacts:
    """Every attribute has one entry for each of `states`."""

    def __init__(self, states: Array) -> None:
        views = states["current"]
        self.dealer, self.maker = views["dealer"], views["maker"]
        self.called = self.maker != NONE
        self.round_one = self.called & (views["bid_round"] == 1)
        self.round_two = self.called & ~self.round_one
        self.alone = self.called & (views["sitting_out"] >> (self.maker + TEAMS) % SEATS & 1 == 1)
        self.makers_team = self.maker % TEAMS
        tricks = np.take_along_axis(views["tricks_won"], self.makers_team[:, None], 1)[:, 0]
        self.euchred = self.called & (tricks < TRICKS_TO_MAKE)
        self.march = self.called & (tricks == TRICKS)
        self.place = (self.maker - self.dealer - 1) % SEATS  # the maker's: 0 is left of the dealer
        self.team_0_gain = views["points"][:, 0] - views["points"][:, 1]


def most_points(lone_march_points: int) -> int:
    """That one hand can pay."""
    return max(lone_march_points, LONE_EUCHRE_POINTS)


def sum_by_row(rows: Array, values: Array, count: int) -> Array:
    return np.bincount(rows, values, count).astype(np.int64)
