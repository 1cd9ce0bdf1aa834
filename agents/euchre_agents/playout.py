"""Rollouts of a single table, for searches that users write in Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_agents.specs import AgentLike, make
from euchre_env._support.jit import entry_point
from euchre_env.core import engine
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.rng import checked_seed, fold_in
from euchre_env.core.state import SEATS
from euchre_env.errors import EuchreError
from euchre_env.table import Table


class Playout:
    """A rollout policy: `playout(table)` plays a table's hand to its end.

    `players` is one agent for all seats, or a list of four that starts with South. Rule-based bots
    and built-in networks play the whole hand in one compiled call.

    A copy of a table has the same random bits as its original, so a stochastic agent makes the same
    choices in both. To vary them, pass each rollout another seed: `playout(table, seed)`.
    """

    def __init__(self, players: AgentLike | Sequence[AgentLike]) -> None:
        specs: list[Any] = list(players) if isinstance(players, list | tuple) else [players]
        if len(specs) not in (1, SEATS):
            raise EuchreError(f"a playout takes one agent or {SEATS}, not {len(specs)}")
        self._lineup = Lineup([make(spec) for spec in specs])
        self._seats = same_seats(np.arange(len(specs)), tables=1)

    def __call__(self, table: Table, seed: int | None = None) -> Table:
        """Play `table` to the end of its hand, in place, and return it.

        A `seed` replaces the random stream that the agents' choices draw on. The cards stay.
        """
        if seed is not None:
            _reseed_agents(table.states, checked_seed(seed))
        self._lineup.play(table.states, self._seats)
        return table


@entry_point
def _reseed_agents(states: StateArray, seed: int) -> None:
    states[0].policy_key = fold_in(seed, 0)
    engine.update_current_view(states[0])
