"""A time limit for each answer of a user's Python code."""

import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, Self

_REPEAT_SECONDS = 0.5  # between interruptions, which leaves time for `finally` blocks


class Overdue(BaseException):
    """Not an Exception, so that most handlers let it through."""


class Deadline:
    """A late answer is refused anywhere. Python can interrupt one on a POSIX main thread only."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._due = seconds, time.monotonic() + seconds
        self._caller: FrameType | None = None
        on_main_thread = threading.current_thread() is threading.main_thread()
        self._interrupts = on_main_thread and hasattr(signal, "setitimer")

    def __enter__(self) -> Self:
        if self._interrupts:
            self._tracer = sys.gettrace()
            self._handler = signal.signal(signal.SIGALRM, self._ring)
            self._timer = signal.setitimer(signal.ITIMER_REAL, self._seconds)
        return self

    def __exit__(self, *_: object) -> None:
        if self._interrupts:
            self._interrupts = False
            signal.setitimer(signal.ITIMER_REAL, *self._timer)
            signal.signal(signal.SIGALRM, self._handler)
            if sys.gettrace() is not self._tracer and time.monotonic() >= self._due:
                sys.settrace(self._tracer)

    def answer(self, code: Callable[..., Any], question: object) -> Any:
        self._due, self._caller = time.monotonic() + self._seconds, sys._getframe()
        try:
            return code(question)
        finally:
            self._caller = None
            if time.monotonic() >= self._due:
                raise Overdue  # whatever the code made of its interruption

    def interrupt_next_line(self, frame: FrameType | None) -> None:
        frames = []
        while frame and frame is not self._caller:
            frames.append(frame)
            frame = frame.f_back
        if frame:  # so those are the user's
            for running in frames:
                running.f_trace = self._trace
            sys.settrace(lambda *_: None)

    def _trace(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            raise _Interruption(self)
        return self._trace

    def _ring(self, _: int, frame: FrameType | None) -> None:
        left = self._due - time.monotonic()
        if self._interrupts:
            signal.setitimer(signal.ITIMER_REAL, left if left > 0 else _REPEAT_SECONDS)
        if left <= 0 and self._caller:
            if left < -_REPEAT_SECONDS:  # a handler has kept the first one
                self.interrupt_next_line(frame)
            raise _Interruption(self)


class _Interruption(Overdue):
    """A bare `except:` drops it. It then comes again on the next line, outside that `try`."""

    def __del__(self) -> None:
        self.args[0].interrupt_next_line(sys._getframe().f_back)
