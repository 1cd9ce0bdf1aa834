"""The exact value in points of any position with open hands, the bidding included."""

from typing import NamedTuple

import numpy as np

from euchre_agents.search.solver.tricks import can_take, new_path
from euchre_env._support.bits import lowest, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core import engine
from euchre_env.core.cards import CARDS, SUITS
from euchre_env.core.state import NONE, OVER, PLAY, SEATS, STATE, TEAMS, TRICKS, Array, State

_LONGEST_AUCTION = 12  # positions from the first bid to the first lead


class Workspace(NamedTuple):
    line: Array  # STATE: the positions on the line of bidding being searched
    untried: Array  # the actions left at each
    path: Array  # for the search of the card play
    known: Array  # by trump, discard, seats out, leader and team: tricks that it is sure to take


@jitable
def new_workspace() -> Workspace:
    return Workspace(
        np.empty(_LONGEST_AUCTION + 1, STATE),
        np.empty(_LONGEST_AUCTION + 1, np.int64),
        new_path(),
        np.zeros((SUITS, CARDS + 1, 1 << SEATS, SEATS, TEAMS), np.int8),
    )


@jitable
def forget_deal(work: Workspace) -> None:
    """Call this before the first question about other cards."""
    work.known.fill(0)


@jitable
def open_hand_points(state: State, team: int, work: Workspace) -> int:
    """What `team` gains on the other in this hand, if everyone sees every card and plays best."""
    view = state.current
    if view.phase == OVER:
        return engine.net_points(view, team)
    if view.phase == PLAY:
        makers, tricks = engine.team_of(view.maker), 0
        if can_take(state, makers, engine.TRICKS_TO_MAKE, work.path):
            tricks = TRICKS if can_take(state, makers, TRICKS, work.path) else engine.TRICKS_TO_MAKE
        return engine.result_for_tricks(view, tricks) * (1 if team == makers else -1)
    for side in (team, 1 - team):
        points = 0
        while _can_gain(state, side, points + 1, work):
            points += 1
        if points:
            return points if side == team else -points
    return 0


@jitable
def _can_gain(state: State, team: int, points: int, work: Workspace) -> bool:
    """Whether `team` can force a gain of `points` or more from a position before the first lead."""
    line, untried, depth = work.line, work.untried, 0
    line[0], untried[0] = state, state.current.legal
    while True:
        line[depth + 1] = line[depth]
        after = line[depth + 1]
        engine.step(after, lowest(untried[depth]))
        untried[depth] = without_lowest(untried[depth])
        if after.current.phase < PLAY:
            depth += 1
            untried[depth] = after.current.legal
            continue
        gains = after.current.phase == PLAY and _contract_gains(after, team, points, work)
        while gains == (engine.team_of(line[depth].current.turn) == team) or not untried[depth]:
            if depth == 0:
                return gains
            depth -= 1


@jitable
def _contract_gains(state: State, team: int, points: int, work: Workspace) -> bool:
    view = state.current
    sign = 1 if team == engine.team_of(view.maker) else -1
    known = work.known[view.trump, state.discard - NONE, view.sitting_out, view.turn]
    for tricks in range(TRICKS + 1):
        makers_tricks = tricks if sign > 0 else TRICKS - tricks
        if sign * engine.result_for_tricks(view, makers_tricks) >= points:
            if known[team] < tricks <= TRICKS - known[1 - team]:
                if can_take(state, team, tricks, work.path):
                    known[team] = tricks
                else:
                    known[1 - team] = TRICKS + 1 - tricks
            return bool(known[team] >= tricks)
    return False
