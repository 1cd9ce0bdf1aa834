"""Splitting a match's result by kind of hand, and finding the deals that cost A the most."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from euchre_env.core.engine import MAX_HANDS
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.state import Array
from euchre_env.render.figures import signed
from euchre_env.render.report import Report, Reported, TextTable
from euchre_evaluation.matches.boards import Boards, Watcher
from euchre_evaluation.matches.hands import HandFacts, max_hand_points, sum_by_row
from euchre_evaluation.matches.intervals import Interval, RunningSums

COSTLIEST_COUNT = 10
_THROWN_IN = "thrown in"
_POSITION_NAMES = ("first seat", "second seat", "third seat", "the dealer")


@dataclass(frozen=True)
class Part:
    """One kind of hand. The parts of a group add up to the match's points a hand."""

    name: str
    share: float  # the fraction of all hands that are of this kind
    points_per_hand: float  # A's net points in these hands, divided by the number of all hands
    points_per_hand_ci: Interval


@dataclass(frozen=True)
class CostlyHand:
    """A deal on which A lost points over the two tables."""

    deal: int  # the number of its board
    hand: int  # its number in the game, from 0
    points: int  # A's net points at the two tables together


@dataclass(frozen=True)
class BreakdownResult(Reported):
    groups: dict[str, list[Part]]  # Each group is one way to split all the hands.
    costliest: list[CostlyHand]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def report(self) -> Report:
        report: Report = []
        for title, parts in self.groups.items():
            rows = []
            for part in parts:
                points = signed(part.points_per_hand, part.points_per_hand_ci)
                rows.append((part.name, f"{part.share:.1%}", points))
            report += [TextTable((title, "hands", "adds to A's points a hand"), rows), ""]
        costliest = [(str(hand.deal), str(hand.hand), str(hand.points)) for hand in self.costliest]
        header = ("costliest: deal", "hand", "A's points at both tables")
        return [*report, TextTable(header, costliest)]


class Breakdown(Watcher):
    """Splits A's points by kind of hand. Pass it among `evaluate`'s `watchers`.

    It groups the hands by whether A chose trump, and further by lone play, bidding round or the
    maker's seat. Each grouping adds up to the whole result. It also lists the ten costliest deals,
    on which A lost the most over both tables.

    The makers gain points on average, and the defenders lose them, so compare the rows in pairs. "A
    makes, alone" is what A gains by going alone, and "A defends, alone" is what A loses when B
    does.
    """

    needs_hands = True

    def __init__(self) -> None:
        self._sums: dict[tuple[str, str], RunningSums] = {}  # The keys are group and kind.
        self._costliest: list[tuple[CostlyHand, StateArray]] = []
        self._max_points = 0

    def see(self, boards: Boards) -> None:
        states, rows, tables = boards.every_hand
        facts = HandFacts(states)
        board_count = len(boards.points)
        lone_march_points = int(states["current"]["rules"]["lone_march_points"][0])
        self._max_points = max_hand_points(lone_march_points)
        # A's team has the number of the table.
        points = np.where(tables == 0, facts.team_0_net_points, -facts.team_0_net_points)
        for group, kinds in _classify(facts, team_a=tables).items():
            for kind, mask in kinds.items():
                sums = self._sums.setdefault((group, kind), RunningSums())
                sums.add(
                    points=sum_by_row(rows, points * mask, board_count),
                    hands_of_kind=sum_by_row(rows, mask, board_count),
                    hands=boards.hands.sum(1),
                )
        self._keep_costliest(boards, points)

    def result(self) -> BreakdownResult:
        """Return A's points by kind of hand, and the costliest deals."""
        groups: dict[str, list[Part]] = {}
        for (group, kind), sums in self._sums.items():
            limit = 0 if kind == _THROWN_IN else self._max_points
            points = sums.ratio("points", "hands", rare_change=limit).within(-limit, limit)
            fraction = sums.total("hands_of_kind") / sums.total("hands")
            groups.setdefault(group, []).append(Part(kind, fraction, *points))
        return BreakdownResult(groups, [hand for hand, _ in self._costliest])

    def costliest_hands(self) -> list[tuple[CostlyHand, StateArray]]:
        """Return each of the costliest deals with its final states at the two tables."""
        return list(self._costliest)

    def _keep_costliest(self, boards: Boards, points: Array) -> None:
        states, rows, tables = boards.every_hand
        # Two hands have the same cards if they have the same board and number in the game. One
        # table's game may last longer, and its extra hands have no counterpart.
        deal_ids = rows * MAX_HANDS + states["hand_number"]
        first_table = np.flatnonzero(tables == 0)
        second_table = np.flatnonzero(tables == 1)
        common_ids, in_first, in_second = np.intersect1d(
            deal_ids[first_table], deal_ids[second_table], return_indices=True
        )
        pairs = np.stack([first_table[in_first], second_table[in_second]], 1)  # [deals, tables]
        totals = points[pairs].sum(1)
        for deal in np.argsort(totals, kind="stable")[:COSTLIEST_COUNT]:
            row, hand_number = divmod(int(common_ids[deal]), MAX_HANDS)
            hand = CostlyHand(boards.first + row, hand_number, int(totals[deal]))
            if hand.points < 0:
                self._costliest.append((hand, states.take(pairs[deal])))
        self._costliest.sort(key=lambda kept: kept[0].points)
        del self._costliest[COSTLIEST_COUNT:]


def _classify(facts: HandFacts, team_a: Array) -> dict[str, dict[str, Array]]:
    """Return a `[hands]` mask for each group and kind. A hand is of one kind in each group."""
    making = facts.played & (facts.makers_team == team_a)
    defending = facts.played & ~making
    by_position = {
        f", {name}": facts.makers_position == position
        for position, name in enumerate(_POSITION_NAMES)
    }
    masks_by_suffix = {
        "by role": {"": facts.played},
        "by loners": {", with partner": ~facts.alone, ", alone": facts.alone},
        "by round": {", round one": facts.round_one, ", round two": facts.round_two},
        "by maker's seat": by_position,
    }
    groups = {}
    for group, masks in masks_by_suffix.items():
        kinds = {}
        for suffix, mask in masks.items():
            kinds[f"A makes{suffix}"] = making & mask
            kinds[f"A defends{suffix}"] = defending & mask
        kinds[_THROWN_IN] = ~facts.played
        groups[group] = kinds
    return groups
