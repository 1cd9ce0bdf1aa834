"""The double-dummy solver's entry points."""

import numpy as np

from euchre_agents.search.solver.points import (
    Workspace,
    clear_bounds,
    double_dummy_points,
    new_workspace,
)
from euchre_agents.search.solver.tricks import most_tricks, new_stack
from euchre_env._support.bits import lowest, to_list, without_lowest
from euchre_env._support.jit import entry_point, jitable
from euchre_env.core import engine
from euchre_env.core.actions import ACTION_NAMES, ACTIONS
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.state import PLAY, STATE, Array, State
from euchre_env.errors import EuchreError
from euchre_env.table import Table


def solve(table: Table) -> dict[str, int]:
    """The exact minimax value of each legal action if every player sees every card (double dummy).

    A value is the points that the team to act scores in this hand, minus the other team's.
    """
    points = _solve_actions(table.states)
    legal = to_list(table.record.current.legal)
    return {ACTION_NAMES[action]: int(points[action]) for action in legal}


def solve_tricks(tables: Table | StateArray) -> Array:
    """`[tables]`: the tricks that the makers end with if all see every card and play perfectly.

    It takes one table or an array of STATE records, which must all be in the card play.
    """
    states = tables.states if isinstance(tables, Table) else tables
    if states.dtype != STATE or (states["current"]["phase"] != PLAY).any():
        raise EuchreError("tricks can be solved only during the card play")
    return _solve_tricks(states)


@jitable
def add_action_points(
    state: State, scratch: StateArray, totals: Array, workspace: Workspace
) -> None:
    """Add each legal action's double-dummy points, for the team to act, to `totals[action]`.

    `totals` is `[ACTIONS]`, and `scratch` has one state, which is overwritten.
    """
    clear_bounds(workspace)
    team = engine.team_of(state.current.turn)
    actions = state.current.legal
    while actions:
        action = lowest(actions)
        scratch[0] = state
        engine.step(scratch[0], action)
        totals[action] += double_dummy_points(scratch[0], team, workspace)
        actions = without_lowest(actions)


@entry_point
def _solve_actions(states: StateArray) -> Array:
    totals = np.zeros(ACTIONS, np.int64)
    scratch: StateArray = np.empty(1, STATE)  # type: ignore[assignment]
    add_action_points(states[0], scratch, totals, new_workspace())
    return totals


@entry_point
def _solve_tricks(states: StateArray) -> Array:
    tricks = np.empty(len(states), np.int64)
    stack = new_stack()
    for table, state in enumerate(states):
        tricks[table] = most_tricks(state, engine.team_of(state.current.maker), stack)
    return tricks
