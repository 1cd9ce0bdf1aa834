"""The clocks of a run's budget, which stand still while code is compiled."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event


class Stopwatch(event.Listener):  # type: ignore[misc]
    """Counts the wall seconds and this process's CPU seconds in which no thread compiles."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._compilations = 0  # These are in progress. They nest, and may be on any thread.
        self._wall_seconds = 0.0
        self._cpu_seconds = 0.0
        self._last_wall = time.monotonic()
        self._last_cpu = time.process_time()

    def wall_seconds(self) -> float:
        """Return the wall seconds since the last lap."""
        with self._lock:
            self._count()
            return self._wall_seconds

    def lap(self) -> tuple[float, float]:
        """Return the wall seconds and the CPU seconds since the last lap, and start a new one."""
        with self._lock:
            self._count()
            lap = (self._wall_seconds, self._cpu_seconds)
            self._wall_seconds = 0.0
            self._cpu_seconds = 0.0
            return lap

    def on_start(self, _: object) -> None:
        with self._lock:
            self._count()
            self._compilations += 1

    def on_end(self, _: object) -> None:
        with self._lock:
            self._count()
            # Another thread may have begun to compile before this stopwatch was listening.
            self._compilations = max(0, self._compilations - 1)

    def _count(self) -> None:
        wall = time.monotonic()
        cpu = time.process_time()
        if not self._compilations:
            self._wall_seconds += wall - self._last_wall
            self._cpu_seconds += cpu - self._last_cpu
        self._last_wall = wall
        self._last_cpu = cpu


@contextmanager
def running_stopwatch() -> Iterator[Stopwatch]:
    """Start a stopwatch. Numba holds the lock that it watches to compile or to read its cache."""
    with event.install_listener("numba:compiler_lock", Stopwatch()) as stopwatch:
        yield stopwatch
