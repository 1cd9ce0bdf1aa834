"""Playing a user's tables out, for searches written in Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_agents.specs import AgentLike, make
from euchre_env._support.jit import entry_point
from euchre_env.core import engine
from euchre_env.core.rng import checked_seed, fold_in
from euchre_env.core.state import SEATS, Array
from euchre_env.errors import EuchreError
from euchre_env.table import Table


class Playout:
    """Finishes hands with one agent in all seats, or with a list of four from South.

    Rule bots and built-in networks play in one compiled call.
    """

    def __init__(self, players: AgentLike | Sequence[AgentLike]) -> None:
        listed: list[Any] = list(players) if isinstance(players, list | tuple) else [players]
        if len(listed) not in (1, SEATS):
            raise EuchreError(f"a playout takes one agent or {SEATS}, not {len(listed)}")
        self._lineup = Lineup([make(player) for player in listed])
        self._seats = same_seats(np.arange(len(listed)), 1)

    def __call__(self, table: Table, seed: int | None = None) -> Table:
        """Play `table` to the end of its hand, and return it. A `seed` gives new coin flips."""
        if seed is not None:
            _new_coins(table.states, checked_seed(seed))
        self._lineup.play(table.states, self._seats)
        return table


@entry_point
def _new_coins(states: Array, seed: int) -> None:
    states[0].policy_key = fold_in(seed, 0)
    engine.update_current_view(states[0])
