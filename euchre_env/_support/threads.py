"""Spreading compiled work over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from euchre_env.errors import whole_number

T = TypeVar("T")
R = TypeVar("R")

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """`threads`, or for None the number of cores that this process may use."""
    if threads is None:
        return _usable_cores()
    return whole_number("threads", threads, 1, MAX_THREADS)


@cache
def _usable_cores() -> int:
    """Count the cores that the CPU affinity and a container's CPU quota leave to this process."""
    import joblib  # type: ignore[import-untyped, unused-ignore]

    return min(int(joblib.cpu_count()), MAX_THREADS)


def map_in_threads(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Like `map`. Few items run ahead of the reader, so memory stays flat and Ctrl-C is prompt."""
    if threads == 1:
        yield from map(work, items)
        return
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(_pool(threads, os.getpid()).submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def map_during(
    job: Callable[[], None], work: Callable[[T], R], items: Iterable[T], threads: int
) -> list[R]:
    """`list(map(work, items))`, which this thread joins once it has done `job`."""
    waiting = deque(enumerate(items))
    results: dict[int, R] = {}

    def take_items() -> None:
        while taken := _next_of(waiting):
            results[taken[0]] = work(taken[1])

    helpers = [
        _pool(threads, os.getpid()).submit(take_items)
        for _ in range(min(threads - 1, len(waiting)))
    ]
    try:
        job()
        take_items()
    finally:
        waiting.clear()
        wait(helpers)
    for helper in helpers:
        helper.result()
    return [results[number] for number in range(len(results))]


def _next_of(waiting: deque[T]) -> T | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def slices(count: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` that cover `count` items."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process because a fork inherits the pool without its threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="euchre")
