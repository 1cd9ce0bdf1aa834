"""The only way to ask an agent with memory: in one seat, for each of that seat's turns in order."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from euchre_agents.agent import Agent, memory_error
from euchre_env.core.record_arrays import views_in
from euchre_env.core.state import Array
from euchre_env.view import Views

Turns = dict[int, list[bytes]]
"""For each table, the VIEW records of a seat's turns so far in the game."""


class SeatWithMemory(Agent):
    """An agent with memory in one seat of many numbered tables, with an instance at each.

    It keeps the `turns` of each table's game. So an instance that has lost its place in the game,
    as when its process has ended, is reset and shown them again.
    """

    has_memory = True

    def __init__(self, player: Agent) -> None:
        """`player` comes from `for_one_seat`, so no other seat shares its instances."""
        self.name = player.name
        self.turns: Turns = {}
        self._player = player
        self._in_step: set[int] = set()  # At these tables, the instance has seen just the `turns`.

    def __getstate__(self) -> dict[str, Any]:
        """Instances in another process cannot be copied."""
        return vars(self) | ({"_in_step": set()} if self._player.isolated else {})

    def start_games(self, tables: Iterable[int]) -> None:
        """Have the instances at `tables` reset before their next turn."""
        for table in tables:
            self.turns.pop(table, None)

    def act(self, views: Views) -> Array:
        raise memory_error(self.name)

    def act_at(self, views: Views, tables: Array) -> Array:
        """Return the action in each view, which is the seat's next turn at that row's table."""
        numbers = tables.tolist()
        packed = [views.records[row : row + 1].tobytes() for row in range(len(views))]
        try:
            for table, turn in zip(numbers, packed, strict=True):
                self._catch_up(table, turn)
            resets = np.array([not self.turns.get(table) for table in numbers])
            actions = self._player.ask_instances(views, tables, resets)
        except BaseException:
            self._in_step.clear()
            raise
        for table, turn in zip(numbers, packed, strict=True):
            self.turns.setdefault(table, []).append(turn)
        self._in_step.update(numbers)
        return actions

    def close(self) -> None:
        self._player.close()

    def _catch_up(self, table: int, turn: bytes) -> None:
        """Make sure that the instance at `table` has seen exactly the turns before `turn`."""
        earlier = self.turns.get(table, [])
        if earlier and earlier[-1] == turn:  # It is asked again, as after an illegal answer.
            earlier.pop()
            self._in_step.discard(table)
        if earlier and table not in self._in_step:
            views = Views(views_in(bytearray().join(earlier)))
            is_first = np.arange(len(views)) == 0
            self._player.ask_instances(views, np.full(len(views), table), is_first)
