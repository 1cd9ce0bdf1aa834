"""Points a hand with a margin, as the manual's tables show them."""

from euchre_evaluation import MatchResult


def format_points(value: float, margin: float) -> str:
    return f"{value:+z.3f} ± {margin:.3f}"


def format_interval(value: float, interval: tuple[float, float]) -> str:
    low, high = interval
    return format_points(value, (high - low) / 2)


def format_points_per_hand(match: MatchResult) -> str:
    return format_interval(match.points_per_hand, match.points_per_hand_ci)
