"""Sorts all hands into the classes of a bidding chart, by their trumps, bowers and side aces.

The bowers are the two highest trumps: the jack of trumps (right) and the other jack of its colour
(left). A side ace or a side jack is one that is not a trump. "Next" is the other suit of the
upcard's colour. A two-suited hand, whose side cards are all of one suit, counts one more side ace.
In round two a hand is in three classes, one for each suit that may be called.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from euchre_env._support.bits import bit
from euchre_env.core.actions import ALONE, CALL, PASS
from euchre_env.core.cards import (
    ACE,
    CARDS,
    CARDS_IN,
    JACK,
    RANKS,
    SUITS,
    card_of,
    rank_of,
    same_colour_suit,
)
from euchre_env.core.state import HAND_SIZE, SEATS, Array

# Hands with more trumps or side aces than these are counted as having this many.
MOST_TRUMPS = 4
MOST_ACES = 2
# Suits are symmetric, so the upcard is always a heart, and spades are the suit of the other colour.
UPCARD_SUIT = 3
_OTHER_COLOUR = 1
_SITUATIONS = (
    "a jack is turned",
    "another card is turned",
    "next, without a side jack",
    "next, with a side jack",
    "the other colour, without a side jack",
    "the other colour, with a side jack",
)
_JACK_TURNED, _OTHER_TURNED, _NEXT, _, _CROSSING, _ = range(len(_SITUATIONS))
_BOWERS = ("none", "left", "right", "both")
_SHAPE = (len(_SITUATIONS), MOST_TRUMPS + 1, len(_BOWERS), MOST_ACES + 1)


class ClassName(NamedTuple):
    """What tells the cells of a chart apart. These are the first fields of `Cell`."""

    position: int
    round: int
    situation: str
    trumps: int
    bowers: str
    aces: int

    @property
    def passes(self) -> int:
        """The number of passes before this bid."""
        return self.position - 1 + SEATS * (self.round - 1)


class HandClass(NamedTuple):
    """All the hands that one cell of a chart covers."""

    name: ClassName
    bids: list[int]  # passing, calling its suit, and going alone in it
    hand_indices: Array  # [members]: the cards as dealt, as indices into `every_hand()`
    upcards: Array  # [members]


@cache
def every_hand() -> Array:
    """Every set of five cards, as bit sets in rising order."""
    card_bits = [bit(card) for card in range(CARDS)]
    return np.sort(np.fromiter(map(sum, combinations(card_bits, HAND_SIZE)), np.int64))


def hand_classes() -> Iterator[HandClass]:
    """Every class that has a hand, by round, position and situation."""
    hearts = card_of(UPCARD_SUIT, 0) + np.arange(RANKS)
    hand_indices, ranks = np.nonzero((every_hand()[:, None] >> hearts) & 1 == 0)
    hands = every_hand()[hand_indices]
    upcards = hearts[ranks]
    suits_by_round = {1: [UPCARD_SUIT], 2: [same_colour_suit(UPCARD_SUIT), _OTHER_COLOUR]}
    for bid_round, position in product(suits_by_round, range(1, SEATS + 1)):
        for suit in suits_by_round[bid_round]:
            class_ids = _class_ids(hands, upcards, position, suit, UPCARD_SUIT)
            order = np.argsort(class_ids, kind="stable")
            present, starts = np.unique(class_ids[order], return_index=True)
            for class_id, members in zip(present, np.split(order, starts[1:]), strict=True):
                name = _class_name(class_id, position, bid_round)
                bids = [PASS, CALL + suit, ALONE + suit]
                yield HandClass(name, bids, hand_indices[members], upcards[members])


def class_of(hand: int, upcard: int, position: int, suit: int) -> ClassName:
    """The class of a hand as it was dealt, for calling `suit`. The upcard may be of any suit."""
    upcard_suit = upcard // RANKS
    (class_id,) = _class_ids(np.array([hand]), np.array([upcard]), position, suit, upcard_suit)
    return _class_name(class_id, position, 1 if suit == upcard_suit else 2)


def _class_ids(hands: Array, upcards: Array, position: int, trump: int, upcard_suit: int) -> Array:
    """Each hand's class, as a flat index into `_SHAPE`."""
    picks_up = trump == upcard_suit and position == SEATS
    if picks_up:
        hands = hands | (1 << upcards)
    if trump == upcard_suit:
        situations = np.where(rank_of(upcards) == JACK, _JACK_TURNED, _OTHER_TURNED)  # type: ignore[arg-type]
    else:
        side_jacks = (
            sum(bit(card_of(suit, JACK)) for suit in range(SUITS)) & ~CARDS_IN[trump, trump]
        )
        is_next = trump == same_colour_suit(upcard_suit)
        situations = (_NEXT if is_next else _CROSSING) + (hands & side_jacks != 0)

    trumps = np.bitwise_count(hands & CARDS_IN[trump, trump])
    has_right = (hands >> card_of(trump, JACK)) & 1
    has_left = (hands >> card_of(same_colour_suit(trump), JACK)) & 1
    aces = _aces_after_discard(hands, trump) if picks_up else _counted_aces(hands, trump)
    features = (situations, trumps, 2 * has_right + has_left, aces)
    # Sixteen bits let NumPy sort the ids by radix.
    return np.ravel_multi_index(features, _SHAPE, mode="clip").astype(np.int16)


def _counted_aces(hands: Array, trump: int) -> Array:
    """Each hand's side aces, plus one if it is two-suited."""
    side_suits = [suit for suit in range(SUITS) if suit != trump]
    aces = np.bitwise_count(hands & sum(bit(card_of(suit, ACE)) for suit in side_suits))
    side_suits_held = sum(hands & CARDS_IN[trump, suit] != 0 for suit in side_suits)
    return aces + (side_suits_held <= 1)  # type: ignore[no-any-return]


def _aces_after_discard(hands: Array, trump: int) -> Array:
    """The `_counted_aces` of hands of six cards, after the discard that leaves the most."""
    by_discard = [
        _counted_aces(hands & ~bit(card), trump) * (hands & bit(card) != 0) for card in range(CARDS)
    ]
    return np.max(by_discard, axis=0)  # type: ignore[no-any-return]


def _class_name(class_id: int, position: int, bid_round: int) -> ClassName:
    situation, trumps, bowers, aces = map(int, np.unravel_index(class_id, _SHAPE))
    return ClassName(position, bid_round, _SITUATIONS[situation], trumps, _BOWERS[bowers], aces)
