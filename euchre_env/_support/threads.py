"""Spreads work over the cores with Python threads. Compiled entry points release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from euchre_env.errors import whole_number

T = TypeVar("T")
R = TypeVar("R")

MAX_THREADS = 1024
_QUEUED_PER_THREAD = 2


def thread_count(threads: int | None) -> int:
    """Check `threads`, or for None return the number of cores that this process may use."""
    if threads is None:
        return _usable_cores()
    return whole_number("threads", threads, 1, MAX_THREADS)


def map_in_threads(
    work: Callable[[T], R], items: Iterable[T], threads: int, executor: Executor | None = None
) -> Iterator[R]:
    """Yield `work(item)` for each item in order, computed on `threads` threads.

    Only a few items run ahead of the consumer, so memory stays flat and Ctrl-C is prompt.
    All callers with the same number of threads share those, unless they bring an `executor`.
    """
    if threads == 1:
        yield from map(work, items)
        return
    executor = executor or _executor(threads, os.getpid())
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(work, item))
            if len(pending) > _QUEUED_PER_THREAD * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def map_during(
    job: Callable[[], None], work: Callable[[T], R], items: Iterable[T], threads: int
) -> list[R]:
    """Return `work(item)` for each item in order, and run `job` on this thread meanwhile.

    The other `threads - 1` threads start on the items at once. This one joins them after `job`.
    """
    waiting = deque(enumerate(items))
    results: dict[int, R] = {}

    def take_items() -> None:
        while True:
            try:
                index, item = waiting.popleft()
            except IndexError:  # Testing for items first would race with the other threads.
                return
            results[index] = work(item)

    executor = _executor(threads, os.getpid())
    other_threads = min(threads - 1, len(waiting))
    futures = [executor.submit(take_items) for _ in range(other_threads)]
    try:
        job()
        take_items()
    finally:
        waiting.clear()
        wait(futures)
    for future in futures:
        future.result()  # This raises the thread's exception, if it had one.
    return [results[index] for index in range(len(results))]


def slices(count: int, size: int) -> Iterator[slice]:
    """Cover `count` items with consecutive slices of at most `size`."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


@cache
def _usable_cores() -> int:
    """Count the cores that the CPU affinity and a container's CPU quota leave to this process."""
    import joblib

    return min(int(joblib.cpu_count()), MAX_THREADS)


@cache
def _executor(threads: int, process_id: int) -> ThreadPoolExecutor:
    """Keep one executor for each process, because a fork inherits one without its threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="euchre")
