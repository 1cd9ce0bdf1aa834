"""Numbers as text: estimates with their intervals, and times."""

from collections.abc import Sequence


def signed(value: float, interval: Sequence[float], digits: int = 3) -> str:
    """Format an estimate and its interval, as in "+0.120 [+0.100, +0.140]"."""
    low, high = interval
    return f"{value:+.{digits}f} [{low:+.{digits}f}, {high:+.{digits}f}]"


def percent(value: float | None, interval: Sequence[float] | None) -> str:
    """Format a fraction and its interval, as in "97.10% [96.90%, 97.30%]". A missing one is "-"."""
    if value is None or interval is None:
        return "-"
    low, high = interval
    return f"{value:.2%} [{low:.2%}, {high:.2%}]"


def duration(seconds: float) -> str:
    """Format a time to two or three significant digits, as in "4.3 µs"."""
    units = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6))
    unit, size = next((pair for pair in units if seconds >= pair[1]), ("ns", 1e-9))
    count = seconds / size
    return f"{count:.1f} {unit}" if count < 10 else f"{count:.0f} {unit}"
