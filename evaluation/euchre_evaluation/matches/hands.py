"""What happened in finished hands, as arrays for statistics."""

import numpy as np

from euchre_env.core.engine import EUCHRE_POINTS, LONE_EUCHRE_POINTS, TRICKS_TO_MAKE
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.rules import Rules
from euchre_env.core.state import NONE, SEATS, TEAMS, TRICKS, Array


class HandFacts:
    """The facts of finished hands. Every attribute is `[hands]`.

    The maker is the player who chose trump, and may go alone, without the partner. The makers are
    euchred if they take fewer than three tricks, and march if they take all five.
    """

    def __init__(self, states: StateArray) -> None:
        view_records = states["current"]
        self.dealer = view_records["dealer"]
        maker = view_records["maker"]
        self.played = maker != NONE  # Otherwise everyone passed, and the hand was thrown in.
        self.round_one = self.played & (view_records["bid_round"] == 1)
        self.round_two = self.played & ~self.round_one
        self.makers_team = maker % TEAMS
        self.makers_position = (maker - self.dealer - 1) % SEATS  # 0 is left of the dealer.

        makers_partner = (maker + TEAMS) % SEATS
        partner_sits_out = (view_records["sitting_out"] >> makers_partner) & 1 == 1
        self.alone = self.played & partner_sits_out

        makers_tricks = view_records["tricks_won"][np.arange(len(view_records)), self.makers_team]
        self.euchred = self.played & (makers_tricks < TRICKS_TO_MAKE)
        self.march = self.played & (makers_tricks == TRICKS)
        self.team_0_net_points = view_records["points"][:, 0] - view_records["points"][:, 1]


def max_hand_points(lone_march_points: int) -> int:
    """Return the most points that a team can score in one hand."""
    return max(lone_march_points, LONE_EUCHRE_POINTS)


def largest_swing(rules: Rules) -> int:
    """Return the points that one bid can change: from a lone march to being euchred.

    A plain match's interval allows for one hand that differs by this much between the tables.
    """
    euchre_points = LONE_EUCHRE_POINTS if rules.defend_alone else EUCHRE_POINTS
    return max_hand_points(rules.lone_march_points) + euchre_points


def blunder_allowance(rules: Rules) -> float:
    """Return the points of the unseen blunder that a luck-adjusted interval allows for.

    The hardest player to rate loses the largest swing in rare hands, and nothing in the others.
    At the worst number of hands, three quarters of that swing gives its interval a coverage of
    93.4%, and two thirds only 92.2%. Any more would widen the intervals of all other players.
    """
    return 0.75 * largest_swing(rules)


def sum_by_row(rows: Array, values: Array, count: int) -> Array:
    """Add each of `values` to its row in `rows`, and return the `[count]` integer sums."""
    return np.bincount(rows, values, count).astype(np.int64)
