"""Adding a match's boards up into its tally."""

from dataclasses import dataclass

import numpy as np

from euchre_env.core.state import Array
from euchre_evaluation.matches.boards import UNFINISHED, WON, Boards, Watcher
from euchre_evaluation.matches.hands import largest_swing, max_hand_points, sum_by_row
from euchre_evaluation.matches.intervals import Estimate, RunningSums, confidence_sequence_factor
from euchre_evaluation.matches.match import Match
from euchre_evaluation.matches.provenance import identities
from euchre_evaluation.matches.results import MatchResult, StopReason

MAX_BLOCKS = 100


@dataclass(frozen=True)
class Tally:
    """A finished match as plain data: its result, and its totals by block.

    Board `n` is in block `n % MAX_BLOCKS`, so matches of one seed and length have the same deals in
    each block.
    """

    result: MatchResult
    points: list[int]  # by block: A's points minus B's
    hands: list[int]  # by block

    def residuals(self) -> Array:
        """`[blocks]`: the error that each block adds to the points a hand, by the delta method."""
        expected_points = self.result.points_per_hand * np.array(self.hands)
        residuals: Array = (np.array(self.points) - expected_points) / self.result.hands
        return residuals


class Totals(Watcher):
    """The sums over a match's boards so far. Their size does not grow with the match."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self._sums = RunningSums()
        self._points_by_block = np.zeros(MAX_BLOCKS, np.int64)
        self._hands_by_block = np.zeros(MAX_BLOCKS, np.int64)

    @property
    def boards(self) -> int:
        return self._sums.samples

    def see(self, boards: Boards) -> None:
        points = boards.points.sum(1)
        hands = boards.hands.sum(1)
        self._sums.add(
            first_table=boards.points[:, 0],
            last_table=boards.points[:, -1],
            points=points,
            hands=hands,
            half_wins=boards.half_wins.sum(1),
            unfinished=(boards.half_wins == UNFINISHED).sum(1),
        )
        blocks = boards.numbers % MAX_BLOCKS
        self._points_by_block += sum_by_row(blocks, points, MAX_BLOCKS)
        self._hands_by_block += sum_by_row(blocks, hands, MAX_BLOCKS)

    def widening(self, sequential: bool) -> float:
        """The factor on every margin. A `sequential` test's intervals must hold at any length."""
        return confidence_sequence_factor(self._sums.total("hands")) if sequential else 1

    def points_per_hand(self, widening: float) -> Estimate:
        return self._sums.ratio("points", "hands", largest_swing(self.match.rules), widening)

    def variance_saved(self, board_variance: float) -> float | None:
        """Compare a board's variance with that of two tables with independent deals."""
        tables = ("first_table", "last_table")
        unpaired = sum(self._sums.covariance(table, table) for table in tables)
        return 1 - board_variance / unpaired if unpaired else None

    def tally(self, stopped_by: StopReason | None) -> Tally:
        """Conclude the match. `stopped_by` is None unless it was a sequential test."""
        blocks = min(self.boards, MAX_BLOCKS)
        points = self._points_by_block[:blocks].tolist()
        hands = self._hands_by_block[:blocks].tolist()
        return Tally(self._result(stopped_by), points, hands)

    def _result(self, stopped_by: StopReason | None) -> MatchResult:
        match = self.match
        sums = self._sums
        widening = self.widening(sequential=stopped_by is not None)
        limit = max_hand_points(match.rules.lone_march_points)
        points = self.points_per_hand(widening).within(-limit, limit)
        all_won = match.size.tables * WON
        win_rate = sums.proportion("half_wins", all_won, rare_change=WON, widening=widening)

        board_variance = sums.covariance("points", "points")
        every_board_tied = board_variance == 0 and points.value == 0
        # Different teams that have tied so far may still differ on a deal that is yet to come.
        if every_board_tied and match.has_equal_teams:
            points = Estimate(0.0, (0.0, 0.0))
            win_rate = Estimate(0.5, (0.5, 0.5))

        whole_games = match.size.whole_games
        return MatchResult(
            rules=match.rules,
            seed=match.seed,
            agents=identities(match.by_role),
            games=match.size.tables * self.boards if whole_games else 0,
            hands=sums.total("hands"),
            unfinished=sums.total("unfinished") if whole_games else 0,
            win_rate=win_rate.value if whole_games else None,
            win_rate_ci=win_rate.ci if whole_games else None,
            points_per_hand=points.value,
            points_per_hand_ci=points.ci,
            variance_saved=self.variance_saved(board_variance) if match.size.tables > 1 else None,
            stopped_by=stopped_by,
        )
