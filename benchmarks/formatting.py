"""Estimates with their margins, as the manual's tables show them."""

from collections.abc import Iterable

from euchre_evaluation import MatchResult
from euchre_evaluation.matches.intervals import Estimate, Interval


def format_points(value: float, margin: float) -> str:
    return f"{value:+z.3f} ± {margin:.3f}"


def format_interval(value: float, interval: Interval) -> str:
    return format_points(value, Estimate(value, interval).margin)


def format_points_per_hand(match: MatchResult) -> str:
    return format_interval(match.points_per_hand, match.points_per_hand_ci)


def format_win_rate(match: MatchResult, digits: int = 1) -> str:
    """A match of single hands has none, and gives an empty cell."""
    if match.win_rate is None:
        return ""
    margin = Estimate(match.win_rate, match.win_rate_ci).margin
    return f"{match.win_rate:.{digits}%} ± {margin:.{digits}%}"


def format_size(match: MatchResult) -> str:
    return f"{match.games:,} games" if match.games else f"{match.hands:,} hands"


def format_coverage(intervals: Iterable[Interval], truth: float) -> str:
    """Count the intervals that contain `truth`, as in "97 of 100"."""
    covers = [low <= truth <= high for low, high in intervals]
    return f"{sum(covers):,} of {len(covers):,}"
