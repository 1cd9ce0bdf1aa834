"""Kernels that find the learner's decisions in finished hands, and pick the actions to try."""

import math

import numpy as np

from euchre_agents.candidates import MAX_LEGAL, candidates, is_bidding
from euchre_env._support.bits import bit, nth, size, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core import engine
from euchre_env.core.chance import below, coin, uniform
from euchre_env.core.state import NONE, PLAY, Array, State
from euchre_training.selfplay.starts import LEARNER

TRIED = 4  # the most actions rolled out at one decision

# Now and then a card that is no candidate is tried too, so that its cost in points is learned.
_STRAY_SHARE = 0.05
_LOTTERY, _FIRST_OPTION, _STRAY, _WHICH_STRAY, _TIE = range(MAX_LEGAL, MAX_LEGAL + 5)  # coins


@jitable
def find_decisions(
    row: int,
    dealt: Array,
    finished: Array,
    seats: Array,
    only_candidates: bool,
    stop_early: bool,
    bid_share: float,
    found: Array,
) -> None:
    """Replay a hand on its `dealt` table, marking the moves at which the learner had a choice."""
    view = dealt[row].current
    for move in range(finished[row].current.moves):
        if stop_early and view.phase == PLAY and engine.result_is_certain(view):
            return
        if seats[row, view.turn] == LEARNER:
            options = candidates(view) if only_candidates else view.legal
            share = bid_share if is_bidding(view) else 1.0
            found[row, move] = without_lowest(options) != 0 and uniform(view.seed, _LOTTERY) < share
        engine.step(dealt[row], _action_at(finished[row], move))


@jitable
def replay_to(
    row: int, positions: Array, finished: Array, hands: Array, moves: Array, actions: Array
) -> None:
    """Bring a freshly dealt table to a decision, and note the action that was taken there."""
    for move in range(moves[row]):
        engine.step(positions[row], _action_at(finished[hands[row]], move))
    actions[row, 0] = _action_at(finished[hands[row]], moves[row])


@jitable
def draw_rivals(
    row: int,
    views: Array,
    options: Array,
    scores: Array,
    card_spread: float,
    bid_spread: float,
    floor: float,
    actions: Array,
) -> None:
    """Add other actions to the one that was taken: those that look close most often."""
    view, taken, count, best, offered = views[row], actions[row, 0], 0, -math.inf, 0
    while count < MAX_LEGAL and options[row, count] != NONE:
        best, offered = max(best, scores[row, count]), offered | bit(options[row, count])
        count += 1
    spread, tried = bid_spread if is_bidding(view) else card_spread, 1
    for turn in range(count):
        slot = (turn + below(coin(view.seed, _FIRST_OPTION), count)) % count
        chance = max(floor, math.exp((scores[row, slot] - best) / spread))
        if tried < TRIED and options[row, slot] != taken and uniform(view.seed, slot) < chance:
            actions[row, tried] = options[row, slot]
            tried += 1
    strays = view.legal & ~offered
    if strays and 1 < tried < TRIED and uniform(view.seed, _STRAY) < _STRAY_SHARE:
        actions[row, tried] = nth(strays, below(coin(view.seed, _WHICH_STRAY), size(strays)))


@jitable
def weigh(
    row: int, views: Array, actions: Array, returns: Array, tie_share: float, weights: Array
) -> None:
    """Most cards tie with their rivals, which teaches no ranking. A few stand for all of those."""
    tied = not is_bidding(views[row])
    for slot in range(1, TRIED):
        tied &= actions[row, slot] == NONE or returns[row, slot] == returns[row, 0]
    kept = uniform(views[row].seed, _TIE) < tie_share
    weights[row] = (1 / tie_share if kept else 0.0) if tied else 1.0


@jitable
def _action_at(finished: State, move: int) -> int:
    action = finished.current.move_action[move]
    return int(np.int64(finished.discard if action == NONE else action))
