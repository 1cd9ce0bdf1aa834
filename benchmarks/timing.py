import statistics
import time

SECONDS, REPEATS = 0.25, 3


def rate(work):
    """Units a second: the median of a few spells, after one call to warm up.

    `work` returns the units it did, or those and the seconds that count.
    """

    def spell():
        units = counted = 0
        end = time.perf_counter() + SECONDS
        while (start := time.perf_counter()) < end or not units:
            done = work()
            done, seconds = done if isinstance(done, tuple) else (done, time.perf_counter() - start)
            units, counted = units + done, counted + seconds
        return units / counted

    work()
    return statistics.median(spell() for _ in range(REPEATS))


def brief(number):
    for size, letter in ((1e6, " M"), (1e3, " k"), (0, "")):
        if number >= size:
            return f"{number / (size or 1):.3g}{letter}"
