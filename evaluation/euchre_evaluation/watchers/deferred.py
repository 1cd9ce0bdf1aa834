"""Keeping a match going when one of its outputs fails, as on a full disk."""

from collections.abc import Iterator
from contextlib import contextmanager

from euchre_env.errors import EuchreError
from euchre_evaluation.matches.boards import Boards, Watcher


class _DeferringWatcher(Watcher):
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self.needs_hands = watcher.needs_hands
        self.failure: Exception | None = None

    def see(self, boards: Boards) -> None:
        if self.failure is not None:
            return
        try:
            self._watcher.see(boards)
        except (EuchreError, OSError) as error:
            self.failure = error


@contextmanager
def deferring_failure(watcher: Watcher) -> Iterator[Watcher]:
    """Wrap `watcher`, so that after a failure it sees no more, and the error follows the block."""
    deferring = _DeferringWatcher(watcher)
    yield deferring
    if deferring.failure:
        raise deferring.failure
