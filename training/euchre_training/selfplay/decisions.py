"""Kernels that choose which decisions of finished hands to learn from, and which actions to try.

Each handles one `row`, on the CPU or as a CUDA thread, and writes into its last argument.
"""

from euchre_agents.candidates import allowed_actions, is_bidding
from euchre_env._support.bits import nth, size, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core import engine
from euchre_env.core.rng import random_below, random_bits, uniform
from euchre_env.core.state import NONE, PLAY, Array
from euchre_training.selfplay.starts import LEARNER

ACTION_SLOTS = 4  # A decision has the action that was taken, and up to three alternatives.

# A pruned action, which is legal but no candidate, is tried now and then. The network never plays
# one, but it should be able to say what one costs.
_PRUNED_ACTION_PROBABILITY = 0.05

# These counters give one decision its independent random numbers, from the seed in its view.
_KEEP_DECISION, _FIRST_ALTERNATIVE, _TRY_PRUNED, _WHICH_PRUNED, _KEEP_TIE = range(5)


@jitable
def select_decisions(
    row: int,
    dealt: Array,
    finished: Array,
    seats: Array,
    only_candidates: bool,
    stop_early: bool,
    bid_fraction: float,
    selected: Array,
) -> None:
    """Mark in `selected`, `[hands, MAX_MOVES]`, the moves at which the learner had a choice.

    Of the bids, only a random `bid_fraction` is marked. With `stop_early`, no card is marked once
    the hand's result is certain. The hand is replayed on its `dealt` table, which is used up.
    """
    view = dealt[row].current
    for move in range(finished[row].current.moves):
        if stop_early and view.phase == PLAY and engine.result_is_certain(view):
            return
        if seats[row, view.turn] == LEARNER:
            has_choice = without_lowest(allowed_actions(view, only_candidates)) != 0
            probability = bid_fraction if is_bidding(view) else 1.0
            selected[row, move] = has_choice and uniform(view.seed, _KEEP_DECISION) < probability
        engine.step(dealt[row], engine.action_at(finished[row], move))


@jitable
def replay_to_decision(
    row: int, positions: Array, finished: Array, hands: Array, moves: Array, actions: Array
) -> None:
    """Bring the freshly dealt `positions[row]` to move `moves[row]` of finished hand `hands[row]`.

    The action that was taken there goes into slot 0 of `actions`, `[decisions, ACTION_SLOTS]`.
    """
    hand = finished[hands[row]]
    for move in range(moves[row]):
        engine.step(positions[row], engine.action_at(hand, move))
    actions[row, 0] = engine.action_at(hand, moves[row])


@jitable
def add_alternative_actions(
    row: int, positions: Array, only_candidates: bool, actions: Array
) -> None:
    """Fill the free slots of `actions` with the other allowed actions, as far as they fit.

    They are taken in cyclic order from a random one, so each has a chance when not all fit.
    """
    view = positions[row].current
    allowed = allowed_actions(view, only_candidates)
    count = size(allowed)
    first = random_below(random_bits(view.seed, _FIRST_ALTERNATIVE), count)
    slot = 1
    for offset in range(count):
        action = nth(allowed, (first + offset) % count)
        if slot < ACTION_SLOTS and action != actions[row, 0]:
            actions[row, slot] = action
            slot += 1

    pruned = view.legal & ~allowed
    has_room = slot < ACTION_SLOTS
    if pruned and has_room and uniform(view.seed, _TRY_PRUNED) < _PRUNED_ACTION_PROBABILITY:
        index = random_below(random_bits(view.seed, _WHICH_PRUNED), size(pruned))
        actions[row, slot] = nth(pruned, index)


@jitable
def subsample_ties(
    row: int,
    views: Array,
    actions: Array,
    returns: Array,
    tie_fraction: float,
    importance_weights: Array,
) -> None:
    """Give a decision its importance weight, which is 0 if it is to be dropped.

    At most card decisions all actions have the same return, which teaches no ranking. Such a tie is
    kept with probability `tie_fraction`, and then weighs the inverse of that. Bids are all kept.
    """
    is_tie = not is_bidding(views[row])
    for slot in range(1, ACTION_SLOTS):
        is_tie &= actions[row, slot] == NONE or returns[row, slot] == returns[row, 0]
    if not is_tie:
        importance_weights[row] = 1.0
    elif uniform(views[row].seed, _KEEP_TIE) < tie_fraction:
        importance_weights[row] = 1 / tie_fraction
    else:
        importance_weights[row] = 0.0
