"""Keeping a match going when one of its outputs fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from euchre_env.errors import EuchreError
from euchre_evaluation.matches.duplicate import Boards
from euchre_evaluation.matches.match import Watcher


class _Deferring(Watcher):
    def __init__(self, watcher: Watcher) -> None:
        self._watcher, self.needs_hands = watcher, watcher.needs_hands
        self.failure: Exception | None = None

    def see(self, boards: Boards) -> None:
        try:
            if self.failure is None:
                self._watcher.see(boards)
        except (EuchreError, OSError) as error:
            self.failure = error


@contextmanager
def deferring_failure(watcher: Watcher) -> Iterator[Watcher]:
    """A watcher that fails sees no more deals, and its error is raised only after the block."""
    deferring = _Deferring(watcher)
    yield deferring
    if deferring.failure:
        raise deferring.failure
