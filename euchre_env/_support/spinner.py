"""Shows in a terminal that the compiler is working."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from numba.core import event

from euchre_env.text import PROGRESS_BAR_VARIABLE

_FRAMES = [f"compiling {spoke}" for spoke in "|/-\\"]
_FRAME_SECONDS = 0.15


@contextmanager
def spinner() -> Iterator[None]:
    """Turn a spinner on stderr as the compiler's passes go by. Reading the cache shows none."""
    if not (sys.stderr and sys.stderr.isatty()) or PROGRESS_BAR_VARIABLE in os.environ:
        yield
        return
    listener = _Spinner()
    try:
        with event.install_listener("numba:run_pass", listener):
            yield
    finally:
        listener.show(" " * len(listener.text))


class _Spinner(event.Listener):  # type: ignore[misc]
    text = ""

    def show(self, text: str) -> None:
        if text != self.text:
            self.text = text
            print(text, end="\r", file=sys.stderr, flush=True)

    def on_start(self, _: object) -> None:
        self.show(_FRAMES[int(monotonic() / _FRAME_SECONDS) % len(_FRAMES)])

    def on_end(self, _: object) -> None:
        """Numba requires this method."""
