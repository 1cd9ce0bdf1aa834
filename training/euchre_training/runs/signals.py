"""Holding back Ctrl-C and SIGTERM until a run has been saved."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from torch import distributed


@contextmanager
def deferred_signals() -> Iterator[Callable[[], bool]]:
    """Deliver Ctrl-C and SIGTERM at the end of the block. Gives a test of whether one has come.

    A second Ctrl-C is delivered at once, except among several ranks: torchrun passes the first one
    on, so each rank gets it twice.
    """
    received: list[int] = []

    def defer(number: int, _: object) -> None:
        if received and number == signal.SIGINT and not distributed.is_initialized():
            raise KeyboardInterrupt
        received.append(number)

    old_handlers = {}
    # Python lets only the main thread set a handler.
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:
                old_handlers[number] = signal.signal(number, defer)
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in old_handlers.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
