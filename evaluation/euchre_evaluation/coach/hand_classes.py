"""Sorts all hands into the classes of a bidding chart, by their trumps, bowers and side aces.

The bowers are the two highest trumps: the jack of trumps (right) and the other jack of its colour
(left). A side ace is the ace of another suit. "Next" is the other suit of the upcard's colour.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from euchre_env._support.bits import bit
from euchre_env.core.cards import (
    ACE,
    CARDS,
    CARDS_IN,
    JACK,
    RANKS,
    SUITS,
    card_of,
    same_colour_suit,
)
from euchre_env.core.state import HAND_SIZE, SEATS, Array

# Hands with more trumps or side aces than these are counted as having this many.
MOST_TRUMPS = 4
MOST_ACES = 2
_BOWERS = ("none", "left", "right", "both")
# Suits are symmetric, so the upcard is always a heart, and spades are the suit of the other colour.
_UPCARD_SUIT = 3
_OTHER_COLOUR = 1


class HandClass(NamedTuple):
    """All the hands that one cell of a chart covers. The first six fields are those of `Cell`."""

    position: int
    round: int
    situation: str
    trumps: int
    bowers: str
    aces: int
    suit: int  # the suit that would be called
    hands: Array  # [members]: the cards as dealt, as bit sets
    upcards: Array  # [members]


class _Situation(NamedTuple):
    name: str
    suit: int  # the suit that would be called
    rows: Array  # the pairs of a hand and an upcard that are in this situation


def hand_classes() -> Iterator[HandClass]:
    """Every class that has a hand, by round, position and situation."""
    hands, upcards = _hands_and_upcards()
    situations = _situations_by_round(hands, upcards)
    shape = (MOST_TRUMPS + 1, len(_BOWERS), MOST_ACES + 1)
    for bid_round, position in product(situations, range(1, SEATS + 1)):
        would_pick_up = bid_round == 1 and position == SEATS
        held = hands | (1 << upcards) if would_pick_up else hands
        for name, suit, rows in situations[bid_round]:
            class_ids = np.ravel_multi_index(_features(held[rows], suit), shape, mode="clip")
            for class_id in np.unique(class_ids):
                trumps, bowers, aces = map(int, np.unravel_index(class_id, shape))
                members = rows[class_ids == class_id]
                yield HandClass(
                    position=position,
                    round=bid_round,
                    situation=name,
                    trumps=trumps,
                    bowers=_BOWERS[bowers],
                    aces=aces,
                    suit=suit,
                    hands=hands[members],
                    upcards=upcards[members],
                )


def _hands_and_upcards() -> tuple[Array, Array]:
    """Every pair of a hand and an upcard that is not in it, as two arrays of equal length."""
    every_set = np.arange(1 << CARDS, dtype=np.int32)
    every_hand = every_set[np.bitwise_count(every_set) == HAND_SIZE].astype(np.int64)
    hands = np.repeat(every_hand, RANKS)
    upcards = np.tile(card_of(_UPCARD_SUIT, 0) + np.arange(RANKS), len(every_hand))
    possible = (hands >> upcards) & 1 == 0
    return hands[possible], upcards[possible]


def _situations_by_round(hands: Array, upcards: Array) -> dict[int, list[_Situation]]:
    is_jack = upcards == card_of(_UPCARD_SUIT, JACK)
    next_suit = same_colour_suit(_UPCARD_SUIT)
    next_strength = _suit_strength(hands, next_suit)
    spades_strength = _suit_strength(hands, _OTHER_COLOUR)
    clubs_strength = _suit_strength(hands, same_colour_suit(_OTHER_COLOUR))
    next_is_best = next_strength >= np.maximum(spades_strength, clubs_strength)
    other_is_best = ~next_is_best & (spades_strength >= clubs_strength)
    return {
        1: [
            _Situation("a jack is turned", _UPCARD_SUIT, np.flatnonzero(is_jack)),
            _Situation("another card is turned", _UPCARD_SUIT, np.flatnonzero(~is_jack)),
        ],
        2: [
            _Situation("next is your best suit", next_suit, np.flatnonzero(next_is_best)),
            _Situation(
                "your best suit is of the other colour",
                _OTHER_COLOUR,
                np.flatnonzero(other_is_best),
            ),
        ],
    }


def _features(hands: Array, trump: int) -> tuple[Array, Array, Array]:
    """For each hand: its number of trumps, its index into _BOWERS, and its number of side aces."""
    has_right = (hands >> card_of(trump, JACK)) & 1
    has_left = (hands >> card_of(same_colour_suit(trump), JACK)) & 1
    side_aces = sum(bit(card_of(suit, ACE)) for suit in range(SUITS) if suit != trump)
    return (
        np.bitwise_count(hands & CARDS_IN[trump, trump]),
        2 * has_right + has_left,
        np.bitwise_count(hands & side_aces),
    )


def _suit_strength(hands: Array, suit: int) -> Array:
    """A number for each hand that orders suits by their trumps, and then by their bowers."""
    trumps, bowers, _ = _features(hands, suit)
    return len(_BOWERS) * trumps + bowers  # type: ignore[no-any-return]
