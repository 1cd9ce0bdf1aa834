"""A batch of a match's results, and the watchers that are shown each batch."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import MAX_BATCH_SIZE
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.state import Array

LOST, UNFINISHED, WON = range(3)  # These count half wins, so that their sums are integers.


class FinishedHands(NamedTuple):
    """Finished hands, ordered by board, then by table, and then by their number in the game."""

    states: StateArray  # [hands]
    rows: Array  # [hands]: the row of `Boards` that each belongs to
    tables: Array  # [hands]: 0 or 1, which is also A's team


class Boards(NamedTuple):
    """The results of consecutive games or single hands. The arrays are `[boards, tables]`."""

    first: int  # the number of the first board
    whole_games: bool
    points: Array  # A's points minus B's
    hands: Array  # the number of hands played
    half_wins: Array  # 2 if A won the game, 1 if it is unfinished, and 0 if A lost
    every_hand: FinishedHands  # empty unless a watcher needs hands

    @property
    def numbers(self) -> Array:
        """`[boards]`: the number of each board in its match."""
        return self.first + np.arange(len(self.points))


class Watcher(ABC):
    """An observer of a match. It is shown every batch of boards, in order."""

    needs_hands = False  # whether it reads `Boards.every_hand`
    boards_at_once = MAX_BATCH_SIZE  # A slow watcher asks for smaller batches.

    @abstractmethod
    def see(self, boards: Boards) -> None:
        """Take in one batch."""
