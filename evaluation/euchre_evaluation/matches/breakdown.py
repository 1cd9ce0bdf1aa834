"""Where A gains and loses in a match, and the deals that cost it most."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from euchre_env.core.engine import MAX_HANDS
from euchre_env.core.state import SEATS, TEAMS, Array
from euchre_evaluation.matches.duplicate import Boards
from euchre_evaluation.matches.hands import HandFacts, most_points, sum_by_row
from euchre_evaluation.matches.intervals import Interval, RunningSums
from euchre_evaluation.matches.match import Watcher

COSTLIEST = 10
_THROWN_IN = "thrown in"
_PLACES = ("first seat", "second seat", "third seat", "the dealer")


@dataclass(frozen=True)
class Part:
    """One kind of hand. Within a group, the parts add up to the match's points a hand."""

    name: str
    share: float  # of all hands
    points_per_hand: float  # A's points in such hands, over all hands
    points_per_hand_ci: Interval


@dataclass(frozen=True)
class CostlyHand:
    deal: int
    hand: int  # its number in the game, from 0
    points: int  # A's at the two tables together


@dataclass(frozen=True)
class BreakdownResult:
    groups: dict[str, list[Part]]
    costliest: list[CostlyHand]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Breakdown(Watcher):
    """Pass it to `evaluate` among the `watchers`, then ask for its `result`."""

    needs_hands = True

    def __init__(self) -> None:
        self._tallies: dict[tuple[str, str], RunningSums] = {}
        self._costliest: list[tuple[CostlyHand, Array]] = []
        self._most = 0

    def see(self, boards: Boards) -> None:
        states, rows, tables = boards.every_hand
        hands, count = HandFacts(states), len(boards.points)
        self._most = most_points(int(states["current"]["rules"]["lone_march_points"][0]))
        points = np.where(tables == 0, hands.team_0_gain, -hands.team_0_gain)
        for group, kinds in _kinds(hands, tables).items():
            for name, marked in kinds.items():
                self._tallies.setdefault((group, name), RunningSums()).add(
                    points=sum_by_row(rows, points * marked, count),
                    marked=sum_by_row(rows, marked, count),
                    hands=boards.hands.sum(1),
                )
        self._keep_costliest(boards, points)

    def result(self) -> BreakdownResult:
        """A's points by kind of hand, and the costliest deals."""
        groups: dict[str, list[Part]] = {}
        for (group, name), tally in self._tallies.items():
            most = 0 if name == _THROWN_IN else self._most
            points = tally.ratio("points", "hands", event=most).within(-most, most)
            share = tally.total("marked") / tally.total("hands")
            groups.setdefault(group, []).append(Part(name, share, *points))
        return BreakdownResult(groups, [hand for hand, _ in self._costliest])

    def costliest_hands(self) -> list[tuple[CostlyHand, Array]]:
        """Each with its STATE records at the first table and the second."""
        return list(self._costliest)

    def _keep_costliest(self, boards: Boards, points: Array) -> None:
        states, rows, tables = boards.every_hand
        cards = rows * MAX_HANDS + states["hand_number"]  # equal where the same cards were dealt
        at_table = [np.flatnonzero(tables == table) for table in range(TEAMS)]
        _, first, second = np.intersect1d(*(cards[at] for at in at_table), return_indices=True)
        pairs = np.stack([at_table[0][first], at_table[1][second]], 1)
        totals = points[pairs].sum(1)
        for worst in np.argsort(totals, kind="stable")[:COSTLIEST]:
            row, number = divmod(int(cards[pairs[worst, 0]]), MAX_HANDS)
            hand = CostlyHand(boards.first + row, number, int(totals[worst]))
            if hand.points < 0:
                self._costliest.append((hand, states.take(pairs[worst])))
        self._costliest = sorted(self._costliest, key=lambda kept: kept[0].points)[:COSTLIEST]


def _kinds(hands: HandFacts, team_a: Array) -> dict[str, dict[str, Array]]:
    making = hands.called & (hands.makers_team == team_a)
    defending = hands.called & ~making
    roles = {"A makes": making, "A defends": defending}
    splits: dict[str, dict[str, Array]] = {
        "by maker's seat": {f", {_PLACES[place]}": hands.place == place for place in range(SEATS)},
        "by round": {", round one": hands.round_one, ", round two": hands.round_two},
        "by loners": {", with partner": ~hands.alone, ", alone": hands.alone},
        "by role": {"": hands.called},
    }
    return {
        group: {
            role + detail: in_role & marked
            for detail, marked in split.items()
            for role, in_role in roles.items()
        }
        | {_THROWN_IN: ~hands.called}
        for group, split in reversed(splits.items())
    }
