"""The rules that end a match: at its full size, once its result is clear, or at a deadline."""

from collections.abc import Sequence
from time import monotonic
from typing import Protocol

from euchre_env.errors import EuchreError
from euchre_evaluation.matches.intervals import Estimate
from euchre_evaluation.matches.results import StopReason
from euchre_evaluation.matches.tally import Totals

DEFAULT_MARGIN = 0.01
LEAST_BOARDS = 2  # An interval needs two samples.

# A sequential test has its first interim analysis after this many boards.
_FIRST_ANALYSIS = 30
_ANALYSIS_GROWTH = 1.1


class PointsEstimator(Protocol):
    def points_per_hand(self, widening: float) -> Estimate:
        """A's points a hand so far, with the margin multiplied by `widening`."""


class StoppingRule:
    """Plays a match to its full size. The other rules may end it sooner."""

    def pauses(self, boards: int) -> Sequence[int]:
        """The numbers of boards, below the full `boards`, at which a batch must end."""
        return ()

    def is_met(self, totals: Totals) -> bool:
        return False

    def fraction_done(self, totals: Totals) -> float:
        return totals.boards / totals.match.size.boards

    def stopped_by(self, totals: Totals) -> StopReason | None:
        """Why a sequential test ended, where `limit` is the full size. Other rules give None."""
        return None


class SequentialTest(StoppingRule):
    """Stops once the interval of the points excludes zero, or its half-width is below `margin`.

    The points are those that were scored, unless an `estimator` gives the match's result instead.
    """

    def __init__(self, margin: float, estimator: PointsEstimator | None = None) -> None:
        if not margin > 0:
            raise EuchreError(f"margin must be above 0, not {margin}")
        self._margin = margin
        self._estimator = estimator

    def pauses(self, boards: int) -> Sequence[int]:
        """The interim analyses. They are fixed, so that no result depends on the batches."""
        analyses = []
        played = _FIRST_ANALYSIS
        while played < boards:
            analyses.append(played)
            played = round(played * _ANALYSIS_GROWTH)
        return analyses

    def is_met(self, totals: Totals) -> bool:
        is_analysis = totals.boards in self.pauses(totals.boards + 1)
        return is_analysis and self.stopped_by(totals) != "limit"

    def fraction_done(self, totals: Totals) -> float:
        points = self._points(totals)
        # The margin shrinks with the square root of the number of boards.
        clear_margin = max(self._margin, abs(points.value))
        return max(super().fraction_done(totals), (clear_margin / points.margin) ** 2)

    def stopped_by(self, totals: Totals) -> StopReason:
        points = self._points(totals)
        if abs(points.value) > points.margin:
            return "sign"
        return "margin" if points.margin < self._margin else "limit"

    def _points(self, totals: Totals) -> Estimate:
        estimator = self._estimator or totals
        return estimator.points_per_hand(totals.widening(sequential=True))


class TimeLimit(StoppingRule):
    """Stops once `seconds` have passed. It reads the clock after at most `batch_size` boards."""

    def __init__(self, seconds: float, batch_size: int) -> None:
        self._start = monotonic()
        self._seconds = seconds
        self._batch_size = batch_size

    def pauses(self, boards: int) -> Sequence[int]:
        return range(self._batch_size, boards, self._batch_size)

    def is_met(self, totals: Totals) -> bool:
        return totals.boards >= LEAST_BOARDS and monotonic() - self._start >= self._seconds

    def fraction_done(self, totals: Totals) -> float:
        fraction_of_time = (monotonic() - self._start) / self._seconds if self._seconds else 1
        return max(super().fraction_done(totals), fraction_of_time)


FULL_SIZE = StoppingRule()
