"""Kernels that find the learner's decisions in finished hands, and pick the actions to try."""

from euchre_agents.candidates import allowed_actions, is_bidding
from euchre_env._support.bits import nth, size, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core import engine
from euchre_env.core.rng import random_below, random_bits, uniform
from euchre_env.core.state import NONE, PLAY, Array
from euchre_training.selfplay.starts import LEARNER

TRIED = 4  # the most actions rolled out at one decision

# Now and then a card that is no candidate is tried too, so that its cost in points is learned.
_STRAY_SHARE = 0.05
_LOTTERY, _FIRST_OPTION, _STRAY, _WHICH_STRAY, _TIE = range(5)  # coins


@jitable
def find_decisions(
    row: int, dealt: Array, finished: Array, seats: Array, only_candidates: bool, stop_early: bool,
    bid_share: float, found: Array,
) -> None:  # fmt: skip
    """Replay a hand on its `dealt` table, marking the moves at which the learner had a choice."""
    view = dealt[row].current
    for move in range(finished[row].current.moves):
        if stop_early and view.phase == PLAY and engine.result_is_certain(view):
            return
        if seats[row, view.turn] == LEARNER:
            options = allowed_actions(view, only_candidates)
            share = bid_share if is_bidding(view) else 1.0
            found[row, move] = without_lowest(options) != 0 and uniform(view.seed, _LOTTERY) < share
        engine.step(dealt[row], engine.action_at(finished[row], move))


@jitable
def replay_to(
    row: int, positions: Array, finished: Array, hands: Array, moves: Array, actions: Array
) -> None:
    """Bring a freshly dealt table to a decision, and note the action that was taken there."""
    for move in range(moves[row]):
        engine.step(positions[row], engine.action_at(finished[hands[row]], move))
    actions[row, 0] = engine.action_at(finished[hands[row]], moves[row])


@jitable
def add_rivals(row: int, positions: Array, only_candidates: bool, actions: Array) -> None:
    """Add the other options to the action that was taken; a random few, if there are too many."""
    view, tried = positions[row].current, 1
    options = allowed_actions(view, only_candidates)
    count, strays = size(options), view.legal & ~options
    for turn in range(count):
        option = nth(
            options, (turn + random_below(random_bits(view.seed, _FIRST_OPTION), count)) % count
        )
        if tried < TRIED and option != actions[row, 0]:
            actions[row, tried] = option
            tried += 1
    if strays and tried < TRIED and uniform(view.seed, _STRAY) < _STRAY_SHARE:
        actions[row, tried] = nth(
            strays, random_below(random_bits(view.seed, _WHICH_STRAY), size(strays))
        )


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
