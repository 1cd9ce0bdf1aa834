"""The open-hand solver, for calling from Python."""

import numpy as np

from euchre_agents.search.solver.points import (
    Workspace,
    forget_deal,
    new_workspace,
    open_hand_points,
)
from euchre_agents.search.solver.tricks import most_tricks, new_path
from euchre_env._support.bits import lowest, to_list, without_lowest
from euchre_env._support.jit import entry_point, jitable
from euchre_env.core import engine
from euchre_env.core.actions import ACTION_NAMES, ACTIONS
from euchre_env.core.state import PLAY, STATE, Array, State
from euchre_env.errors import EuchreError
from euchre_env.table import Table


def solve(table: Table) -> dict[str, int]:
    """Each legal action's net points for the team to act, if all play best with open hands."""
    points = _solve_actions(table.states)
    return {ACTION_NAMES[a]: int(points[a]) for a in to_list(table.record.current.legal)}


def solve_tricks(tables: Table | Array) -> Array:
    """The tricks that the makers end with, at one table or in an array of STATE records."""
    states = tables.states if isinstance(tables, Table) else tables
    if states.dtype != STATE or (states["current"]["phase"] != PLAY).any():
        raise EuchreError("tricks can be solved only during the card play")
    return _solve_tricks(states)


@jitable
def add_action_points(state: State, scratch: Array, totals: Array, work: Workspace) -> None:
    """Add each legal action's open-hand points to `totals`. `scratch` has room for a state."""
    forget_deal(work)
    team, actions = engine.team_of(state.current.turn), state.current.legal
    while actions:
        scratch[0] = state
        engine.step(scratch[0], lowest(actions))
        totals[lowest(actions)] += open_hand_points(scratch[0], team, work)
        actions = without_lowest(actions)


@entry_point
def _solve_actions(states: Array) -> Array:
    totals = np.zeros(ACTIONS, np.int64)
    add_action_points(states[0], np.empty(1, STATE), totals, new_workspace())
    return totals


@entry_point
def _solve_tricks(states: Array) -> Array:
    tricks, path = np.empty(len(states), np.int64), new_path()
    for table, state in enumerate(states):
        tricks[table] = most_tricks(state, engine.team_of(state.current.maker), path)
    return tricks
