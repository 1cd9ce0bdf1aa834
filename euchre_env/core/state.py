"""The fixed-size records that compiled code works on.

Each class gives the names and types of a NumPy record's fields; none is ever instantiated.
"""

from typing import Annotated, Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from euchre_env.core.cards import CARDS

Array = NDArray[Any]

SEATS, TEAMS, TRICKS = 4, 2, 5
HAND_SIZE = TRICKS
UPCARD_POSITION = SEATS * HAND_SIZE  # in the deck
MAX_MOVES = 30  # eight bids, two answers to a loner and twenty cards bound every hand
NONE = -1  # no card, no suit or no seat

BID, TAKE_OVER, DISCARD, DEFEND, PLAY, OVER = range(6)
PHASE_NAMES = ("bid", "take_over", "discard", "defend", "play", "over")
FACE_UP, PICKED_UP, TURNED_DOWN, LEFT_DEAD = range(4)  # the turned card's fate
SEAT_NAMES = ("South", "West", "North", "East")

Int64 = Annotated[int, np.int64]
ByTeam = Annotated[Array, (np.int32, TEAMS)]
BySeat = Annotated[Array, (np.int32, SEATS)]
ByMove = Annotated[Array, (np.int8, MAX_MOVES)]


class RulesRecord:
    """`Rules`, with each choice between two as 0 or 1."""

    target_score: int
    lone_march_points: int
    stick_the_dealer: bool
    makers_lose: bool
    dealer_may_take_over: bool
    defend_alone: bool
    canadian_loner: bool
    lead_left_of_loner: bool


class ViewRecord:
    """All that one seat may know."""

    # The seat's own.
    legal: Int64  # set of actions, empty off turn
    seed: int  # for the agent's coin flips
    seat: int
    hand: int  # set of cards
    discard: int  # NONE for all but the dealer

    # Known to the whole table.
    rules: RulesRecord
    score: ByTeam  # includes `points`
    points: ByTeam  # what this hand paid, once it is over
    phase: int
    turn: int
    dealer: int
    upcard: int
    upcard_fate: int
    bid_round: int
    trump: int
    maker: int
    sitting_out: int  # set of seats
    tricks_won: ByTeam
    played: int  # set of cards, the open trick's too
    ruled_out: BySeat  # set of cards: the suits that the seat has failed to follow
    trick_size: int  # cards in the open trick
    led_suit: int
    winning_card: int
    winning_seat: int
    moves: int  # length of the history
    move_seat: ByMove
    move_phase: ByMove
    move_trick: ByMove
    move_action: ByMove  # NONE for the discard


class State:
    """One table, hidden cards included."""

    current: ViewRecord  # the view of the seat to act
    deal_key: Int64
    policy_key: Int64
    hand_number: int
    discard: int
    hands: BySeat  # set of cards
    deck: Annotated[Array, (np.int8, CARDS)]  # as dealt: five cards a seat, upcard, kitty


def record_dtype(record: type) -> np.dtype[Any]:
    """The NumPy dtype that a class of annotated fields describes."""

    def field_dtype(annotation: Any) -> Any:
        if get_origin(annotation) is Annotated:
            return get_args(annotation)[-1]
        plain = {int: np.int32, float: np.float32, bool: np.int8}
        return plain.get(annotation) or record_dtype(annotation)

    layout = [(name, field_dtype(hint)) for name, hint in record.__annotations__.items()]
    return np.dtype((np.record, np.dtype(layout, align=True)), align=True)


RULES = record_dtype(RulesRecord)
VIEW = record_dtype(ViewRecord)
STATE = record_dtype(State)
