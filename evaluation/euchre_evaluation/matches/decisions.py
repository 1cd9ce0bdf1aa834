"""Replaying finished hands into the decisions that were made in them."""

import zlib
from typing import NamedTuple

import numpy as np

from euchre_env._support.bits import bit, has, without_lowest
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core import engine
from euchre_env.core.record_arrays import StateArray, empty_states
from euchre_env.core.rng import child_seed
from euchre_env.core.state import PLAY, SEATS, TEAMS, Array, State, ViewRecord
from euchre_env.view import View

_ALL_SEATS = bit(SEATS) - 1


class Decisions(NamedTuple):
    """Decisions from finished hands, in the order of play. Every field is `[decisions]`."""

    states: StateArray  # the table just before the move
    actions: Array  # the actions that were taken
    hands: Array  # the index of each one's hand


def decisions_in(hands: StateArray, seats: int = _ALL_SEATS, stop_early: bool = False) -> Decisions:
    """Replay the finished `hands`, and return the decisions of the bit set of `seats`.

    A forced move is no decision. With `stop_early`, neither is one after the points are certain.
    """
    states = empty_states(hands["current"]["moves"].sum())
    actions, rows = _replay(hands, seats, stop_early, states)
    return Decisions(states[: len(rows)], actions, rows)


def position_seed(view: View, seed: int) -> int:
    """A seed that depends only on `seed` and on what the viewer knows."""
    return child_seed(seed, zlib.crc32(repr(view.key).encode()))


@inlined
def points_are_certain(view: ViewRecord) -> bool:
    """Whether no move can change the hand's points any more."""
    return view.phase == PLAY and engine.result_is_certain(view)


@inlined
def restart_hand(state: State) -> None:
    """Take a hand's points back off the score, and deal `state.deck` with the same dealer."""
    for team in range(TEAMS):
        state.current.score[team] -= state.current.points[team]
    engine.deal(state, state.current.dealer)


@entry_point
def _replay(
    hands: StateArray, seats: int, stop_early: bool, states: StateArray
) -> tuple[Array, Array]:
    actions = np.empty(len(states), np.int64)
    rows = np.empty(len(states), np.int64)
    count = 0
    replays = hands.copy()
    for row, state in enumerate(replays):
        restart_hand(state)
        view = state.current  # It refers into `state`, so it follows each step.
        for move in range(hands[row].current.moves):
            if stop_early and points_are_certain(view):
                break
            action = engine.action_at(hands[row], move)
            has_choice = without_lowest(view.legal) != 0
            if has_choice and has(seats, view.turn):
                states[count] = state
                actions[count] = action
                rows[count] = row
                count += 1
            engine.step(state, action)
    return actions[:count], rows[:count]
