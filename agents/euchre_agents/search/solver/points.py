"""The double-dummy value of any position in points, including positions in the bidding.

The bidding and the discard are searched by null-window alpha-beta on the engine's own states. Each
leaf is a contract: a trump suit, the player who called it (the maker), and who plays alone. Its
value comes from the search of the card play in `tricks.py`. Many sequences of bids lead to the same
card play, so a transposition table keeps the bounds on tricks that have been proved for each.
"""

from typing import NamedTuple

import numpy as np

from euchre_agents.search.solver.tricks import can_take, new_stack
from euchre_env._support.bits import lowest, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core import engine
from euchre_env.core.cards import CARDS, SUITS
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.state import NONE, OVER, PLAY, SEATS, STATE, TEAMS, TRICKS, Array, State

_MAX_BIDDING_DEPTH = 12  # an upper bound on the moves before the first lead


class Workspace(NamedTuple):
    """The memory for one search at a time, which is allocated once and reused."""

    bidding_stack: StateArray  # `[depth]`: the positions on the line of bidding being searched
    untried: Array  # `[depth]`: the set of actions not yet searched at each of them
    play_stack: Array  # for the search of the card play
    # The transposition table, `[trump, discard + 1, seats sitting out, leader, team]`: the tricks
    # that the team has been proved to take.
    lower_bounds: Array


@jitable
def new_workspace() -> Workspace:
    return Workspace(
        np.empty(_MAX_BIDDING_DEPTH + 1, STATE),  # type: ignore[arg-type]
        np.empty(_MAX_BIDDING_DEPTH + 1, np.int64),
        new_stack(),
        np.zeros((SUITS, CARDS + 1, 1 << SEATS, SEATS, TEAMS), np.int8),
    )


@jitable
def clear_bounds(workspace: Workspace) -> None:
    """Empty the transposition table, whose bounds hold for only one deal."""
    workspace.lower_bounds.fill(0)


@jitable
def double_dummy_points(state: State, team: int, workspace: Workspace) -> int:
    """`team`'s points in this hand minus the other team's, under perfect play with open cards."""
    view = state.current
    if view.phase == OVER:
        return engine.net_points(view, team)
    if view.phase == PLAY:
        points = _makers_points(state, workspace.play_stack)
        return points if team == engine.team_of(view.maker) else -points
    # At most one team can force a gain. If neither can, the value is 0, as when everyone passes.
    for gaining_team in (team, 1 - team):
        points = 0
        while _can_gain(state, gaining_team, points + 1, workspace):
            points += 1
        if points:
            return points if gaining_team == team else -points
    return 0


@jitable
def _makers_points(state: State, stack: Array) -> int:
    """The makers' net points, from a position in the card play.

    The points depend only on whether they take at least three tricks, and whether they take five.
    """
    makers = engine.team_of(state.current.maker)
    if not can_take(state, makers, engine.TRICKS_TO_MAKE, stack):
        tricks = 0
    elif can_take(state, makers, TRICKS, stack):
        tricks = TRICKS
    else:
        tricks = engine.TRICKS_TO_MAKE
    return engine.result_for_tricks(state.current, tricks)


@jitable
def _can_gain(state: State, team: int, points: int, workspace: Workspace) -> bool:
    """Whether `team` can force a net gain of at least `points`, from the bidding or discard."""
    stack = workspace.bidding_stack
    untried = workspace.untried
    depth = 0
    stack[0] = state
    untried[0] = state.current.legal
    while True:
        stack[depth + 1] = stack[depth]
        child = stack[depth + 1]
        engine.step(child, lowest(untried[depth]))
        untried[depth] = without_lowest(untried[depth])
        if child.current.phase < PLAY:
            depth += 1
            untried[depth] = child.current.legal
            continue

        # The hand is over here only if everyone passed, which gains nothing.
        gains = child.current.phase == PLAY and _contract_gains(child, team, points, workspace)
        # Pass the answer up through each seat that wants it, or has no other action to try.
        while True:
            wanted = engine.team_of(stack[depth].current.turn) == team
            if gains != wanted and untried[depth]:
                break
            if depth == 0:
                return gains
            depth -= 1


@jitable
def _contract_gains(state: State, team: int, points: int, workspace: Workspace) -> bool:
    """Whether `team` can force a net gain of at least `points`, from the start of the play."""
    view = state.current
    is_makers = team == engine.team_of(view.maker)
    # More tricks never score less, so test only the smallest number that scores enough.
    for tricks in range(TRICKS + 1):
        if is_makers:
            gain = engine.result_for_tricks(view, tricks)
        else:
            gain = -engine.result_for_tricks(view, TRICKS - tricks)
        if gain >= points:
            return _can_take_cached(state, team, tricks, workspace)
    return False


@jitable
def _can_take_cached(state: State, team: int, tricks: int, workspace: Workspace) -> bool:
    """`can_take` at the start of the play. It searches only if the cached bounds give no answer."""
    view = state.current
    discard_index = state.discard - NONE  # Having no discard gives index 0.
    lower_bounds = workspace.lower_bounds[view.trump, discard_index, view.sitting_out, view.turn]
    other_team = 1 - team
    upper_bound = TRICKS - lower_bounds[other_team]
    if lower_bounds[team] < tricks <= upper_bound:
        if can_take(state, team, tricks, workspace.play_stack):
            lower_bounds[team] = tricks
        else:
            lower_bounds[other_team] = TRICKS - (tricks - 1)
    return bool(lower_bounds[team] >= tricks)
