"""Makes Ctrl-C and SIGTERM safe while Numba compiles.

Python runs a signal's handler in whatever Python code comes next. During a compile, that is often
a ctypes callback or a finalizer of llvmlite. An exception raised there is printed and discarded,
so the program would go on with a half-built function.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from numba.core import event

Handler = Callable[[int, FrameType | None], Any]


@contextmanager
def interrupts_between_passes() -> Iterator[None]:
    """Hold back Ctrl-C and SIGTERM until the next compiler pass starts, or the block ends."""
    if not _on_main_thread():  # Handlers run on the main thread only.
        yield
        return
    held = _HeldSignals()
    try:
        held.take_over_handlers()
        with event.install_listener("numba:run_pass", held):
            yield
    finally:
        held.restore_handlers()
        held.deliver()


class _HeldSignals(event.Listener):  # type: ignore[misc]
    """Records signals, and later passes them to the handlers that they were meant for."""

    def __init__(self) -> None:
        self._handlers: dict[int, Handler] = {}
        self._pending: list[int] = []

    def take_over_handlers(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            handler = signal.getsignal(number)
            if callable(handler):  # The default action and "ignore" run no Python code.
                self._handlers[number] = handler
                signal.signal(number, self._record)

    def restore_handlers(self) -> None:
        for number, handler in self._handlers.items():
            if signal.getsignal(number) == self._record:  # A handler may have installed another.
                signal.signal(number, handler)

    def deliver(self) -> None:
        while self._pending:
            number = self._pending.pop(0)
            self._handlers[number](number, None)

    def on_start(self, _: object) -> None:
        if _on_main_thread():  # Numba reports the passes of every thread.
            self.deliver()

    def on_end(self, _: object) -> None:
        """Numba requires this method."""

    def _record(self, number: int, _: FrameType | None) -> None:
        self._pending.append(number)


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
