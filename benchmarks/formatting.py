"""Estimates with their margins, as the manual's tables show them."""

from euchre_evaluation import MatchResult
from euchre_evaluation.matches.intervals import Interval


def format_points(value: float, margin: float) -> str:
    return f"{value:+z.3f} ± {margin:.3f}"


def format_interval(value: float, interval: Interval) -> str:
    return format_points(value, _margin(interval))


def format_points_per_hand(match: MatchResult) -> str:
    return format_interval(match.points_per_hand, match.points_per_hand_ci)


def format_win_rate(match: MatchResult, digits: int = 1) -> str:
    """A match of single hands has none, and gives an empty cell."""
    if match.win_rate is None:
        return ""
    return f"{match.win_rate:.{digits}%} ± {_margin(match.win_rate_ci):.{digits}%}"


def format_size(match: MatchResult) -> str:
    return f"{match.games:,} games" if match.games else f"{match.hands:,} hands"


def _margin(interval: Interval) -> float:
    low, high = interval
    return (high - low) / 2
