"""The only way to ask an agent with memory: in one seat, for each of that seat's turns in order.

An agent with a method `reset()` gets an instance for each seat of each table. That instance is
reset before its first turn of a game. It is then asked for every one of the seat's turns in order,
forced ones too, and `act` gets a batch of one view. A single hand of a match counts as a game, and
so does an environment's episode.

A class is called once for each instance, and an object is copied with `copy.deepcopy`. That happens
at the instance's first turn, within the timeout. The object that you pass never plays, and its
copies do not follow later changes to it. Each instance's `close()` is called at the end.

- Keep the memory in the instance's attributes. Globals, class attributes and closures are not
  copied.
- An instance plays many games in turn, so `reset()` must clear all that affects its play. Results
  then do not depend on `threads` or `batch_size`.
- A match plays 32 deals at once, or the agent's `batch_size` if that is lower, so a team's two
  seats at two tables take up to 128 instances. Load large weights once, into a global or a class
  attribute.
- An instance in another process is lost when an environment is copied, or when the agent fails at
  the browser table or in `serve`. A new one is then reset and shown the game's turns again. It
  recovers the same memory if its choices depend only on those views and their seeds.

Such an agent can take any seat, also from a pool, in matches, tournaments, the benchmark, datasets,
the browser table and the single-agent environments. A luck-adjusted match can rate it.

It is refused wherever positions come out of order: in a search or a `Playout`, in `exploit`, and as
a judge, a reference, a teacher or a co-player in training. The agent that `make` returns refuses
`act` and `probabilities` too. To step one yourself, call your own instance.
"""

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
