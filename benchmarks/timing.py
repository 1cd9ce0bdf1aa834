"""Measuring a workload's throughput, and formatting it."""

import statistics
from collections.abc import Callable
from time import perf_counter

TRIALS = 3
TRIAL_SECONDS = 0.25

Workload = Callable[[], int | tuple[int, float]]
"""Does some work and returns its amount, such as a number of steps.

A workload that times only a part of itself returns the amount and the seconds of that part.
"""


def rate(workload: Workload) -> float:
    """Return the amount of work a second: the median of a few trials, after one warm-up call."""
    workload()
    return statistics.median(_trial_rate(workload) for _ in range(TRIALS))


def _trial_rate(workload: Workload) -> float:
    total_amount = 0
    total_seconds = 0.0
    deadline = perf_counter() + TRIAL_SECONDS
    while perf_counter() < deadline or not total_amount:
        start = perf_counter()
        result = workload()
        elapsed = perf_counter() - start
        amount, seconds = result if isinstance(result, tuple) else (result, elapsed)
        total_amount += amount
        total_seconds += seconds
    return total_amount / total_seconds


def abbreviate(number: float) -> str:
    """Format a number with three digits, as in "1.75 M" or "97.5 k"."""
    if number >= 1e6:
        return f"{number / 1e6:.3g} M"
    if number >= 1e3:
        return f"{number / 1e3:.3g} k"
    return f"{number:.3g}"
