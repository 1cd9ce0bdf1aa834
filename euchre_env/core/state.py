"""The game's state and a seat's view of it, as fixed-size records for Numba-compiled code.

The classes are never instantiated. Each declares the fields of a NumPy record for the type checker.
`record_dtype` builds the dtypes `RULES`, `VIEW` and `STATE` from the same declarations.
`record_arrays` has the types of their arrays.

A set of cards, seats or actions is an integer in which bit `i` is 1 if the id `i` is a member.
"""

from typing import Annotated, Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from euchre_env.core.cards import CARDS

Array = NDArray[Any]

SEATS = 4
TEAMS = 2
TRICKS = 5
HAND_SIZE = TRICKS
UPCARD_POSITION = SEATS * HAND_SIZE  # The upcard's index in `State.deck`.
MAX_MOVES = 30  # This is an upper bound on the number of actions in one hand.
NONE = -1  # This stands for no card, no suit or no seat.
SEAT_NAMES = ("South", "West", "North", "East")

# The phases of a hand. TAKE_OVER and DEFEND occur only under house rules.
BID, TAKE_OVER, DISCARD, DEFEND, PLAY, OVER = range(6)
PHASE_NAMES = ("bid", "take_over", "discard", "defend", "play", "over")

# What became of the upcard. LEFT_DEAD means that its suit was called but the dealer sits out, so
# nobody picks it up.
FACE_UP, PICKED_UP, TURNED_DOWN, LEFT_DEAD = range(4)

# Field types that carry their NumPy dtype. A plain `int` is stored as int32.
Int64 = Annotated[int, np.int64]
ByTeam = Annotated[Array, (np.int32, TEAMS)]
BySeat = Annotated[Array, (np.int32, SEATS)]
ByMove = Annotated[Array, (np.int8, MAX_MOVES)]


class RulesRecord:
    """`Rules` for compiled code, with `euchre_penalty` and `loner_lead` stored as booleans."""

    target_score: int
    lone_march_points: int
    stick_the_dealer: bool
    makers_lose: bool
    dealer_may_take_over: bool
    defend_alone: bool
    canadian_loner: bool
    lead_left_of_loner: bool


class ViewRecord:
    """Everything that one seat, the observer, is allowed to know."""

    # These fields are private to the observer.
    legal: Int64  # The set of legal actions, which is empty when it is another seat's turn.
    seed: int  # 31 random bits for an agent that samples its action.
    seat: int  # The observer.
    hand: int  # The set of cards that the observer holds now.
    discard: int  # The card that the observer discarded as the dealer, or NONE.

    # These fields are public.
    rules: RulesRecord
    score: ByTeam  # The points in the game so far, including this hand's.
    points: ByTeam  # The points for this hand, which are zero until it is over.
    phase: int
    turn: int  # The seat to act.
    dealer: int
    upcard: int
    upcard_fate: int
    bid_round: int  # 1 or 2.
    trump: int  # The trump suit, or NONE until it is called.
    maker: int  # The seat that called trump, or NONE.
    sitting_out: int  # The set of seats whose partners play alone.
    tricks_won: ByTeam
    played: int  # The set of cards played, including those in the current trick.
    ruled_out: BySeat  # For each seat, the set of all cards in the suits that it did not follow.

    # These describe the current trick. Until its first card is played, only `trick_size` is valid.
    trick_size: int  # The number of cards in it.
    led_suit: int
    winning_card: int
    winning_seat: int

    # A move is one action by one seat. This hand's history is the first `moves` entries of each
    # array below.
    moves: int
    move_seat: ByMove
    move_phase: ByMove
    move_trick: ByMove  # The number of tricks completed before the move.
    move_action: ByMove  # The action, or NONE for the discard, even in the dealer's view.


class State:
    """The full state of one table, including the hidden cards."""

    current: ViewRecord  # The view of the seat to act.
    deal_key: Int64  # The key (see `rng`) that determines this game's shuffles.
    policy_key: Int64  # The key that determines the `seed` in this game's views.
    hand_number: int  # The number of earlier hands in this game.
    discard: int  # The dealer's discard, or NONE.
    hands: BySeat  # For each seat, the set of cards that it holds now.
    deck: Annotated[Array, (np.int8, CARDS)]  # Each seat's five cards, the upcard, then the rest.


_SCALAR_DTYPES = {int: np.int32, float: np.float32, bool: np.int8}


def record_dtype(record: type) -> np.dtype[Any]:
    """Return the aligned NumPy record dtype that a class's annotated fields describe."""
    layout = [(name, _field_dtype(hint)) for name, hint in record.__annotations__.items()]
    return np.dtype((np.record, np.dtype(layout, align=True)), align=True)


def _field_dtype(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[-1]
    if annotation in _SCALAR_DTYPES:
        return _SCALAR_DTYPES[annotation]
    return record_dtype(annotation)


RULES = record_dtype(RulesRecord)
VIEW = record_dtype(ViewRecord)
STATE = record_dtype(State)
