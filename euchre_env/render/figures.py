"""Numbers as text: estimates with their intervals, and times."""

from collections.abc import Sequence


def fixed(value: float, digits: int = 3, sign: str = "") -> str:
    """Format a number, as in "0.120". One that rounds to zero never gets a minus sign."""
    return f"{value:{sign}z.{digits}f}"


def signed(value: float, interval: Sequence[float] | None = None, digits: int = 3) -> str:
    """Format an estimate and its interval if it has one, as in "+0.120 [+0.100, +0.140]"."""
    if interval is None:
        return fixed(value, digits, "+")
    low, high = (signed(end, digits=digits) for end in interval)
    return f"{signed(value, digits=digits)} [{low}, {high}]"


def plus_minus(value: float, interval: Sequence[float]) -> str:
    """Format an estimate and half the width of its interval, as in "+0.120 ±0.020"."""
    low, high = interval
    return f"{signed(value)} ±{fixed((high - low) / 2)}"


def excludes_zero(interval: Sequence[float]) -> bool:
    """Whether the estimate is clearly above zero or clearly below it."""
    low, high = interval
    return low > 0 or high < 0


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
