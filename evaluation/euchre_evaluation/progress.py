"""Telling a caller how much of some work is done."""

from collections.abc import Callable

ProgressCallback = Callable[[float], None]  # It is told the fraction of the work that is done.


def sub_progress(
    progress: ProgressCallback | None, number: int, parts: int
) -> ProgressCallback | None:
    """Return the callback for part `number`, counted from 0, of work that has equal `parts`."""
    if progress is None:
        return None
    return lambda fraction: progress((number + fraction) / parts)
