"""What is done at each table of a tensor of tables. A kernel takes its row first."""

from euchre_agents.rollout.lineup import advance
from euchre_env._support.jit import jitable
from euchre_env.core import engine
from euchre_env.core.state import Array


@jitable
def advance_row(
    row: int, states: Array, seats: Array, players: Array, stop_early: bool, waiting_for: Array
) -> None:
    waiting_for[row] = advance(states[row], seats[row], players, None, None, stop_early)


@jitable
def step_row(row: int, states: Array, tables: Array, actions: Array) -> None:
    engine.step(states[tables[row]], actions[row])
