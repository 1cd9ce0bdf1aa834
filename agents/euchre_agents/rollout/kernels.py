"""The kernels of `DeviceLineup`. Each call handles one table, and `row` is the call's index."""

from euchre_agents.rollout.lineup import advance
from euchre_env._support.jit import jitable
from euchre_env.core import engine
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.state import Array


@jitable
def advance_row(
    row: int, states: StateArray, seats: Array, players: Array, stop_early: bool, waiting_for: Array
) -> None:
    """Run `advance` at one table. It gets no weights, because torch runs the networks here."""
    waiting_for[row] = advance(states[row], seats[row], players, None, None, stop_early)


@jitable
def step_row(row: int, states: StateArray, tables: Array, actions: Array) -> None:
    """Take `actions[row]` at the table whose index is `tables[row]`."""
    engine.step(states[tables[row]], actions[row])
