"""The solver's encoding of cards, in which comparing cards is comparing numbers.

A card is a single bit, and a set of cards is an integer. Each suit has a byte, with its cards in
rising order of power, and the trumps have the highest byte. With hearts as trump:

    bit       7   6   5   4   3   2   1   0
    byte 3    -   JH  JD  AH  KH  QH  TH  9H
    byte 2    -   -   AD  KD  QD  -   TD  9D
    byte 1    -   -   AS  KS  QS  JS  TS  9S
    byte 0    -   -   AC  KC  QC  JC  TC  9C

So among the trumps and the suit led, the larger number wins the trick. Of two disjoint sets, the
larger number is the one that has the highest card.
"""

import numpy as np

from euchre_env._support.bits import bit, highest, lowest, without_lowest
from euchre_env._support.jit import inlined
from euchre_env.core.cards import CARDS, LOWEST_TRUMP, POWER, SUIT_OF, SUITS

_BYTE_BITS = 8
_ONE_SUIT = 0x7F  # The top bit of each byte stays clear, so that no carry reaches the next suit.


@inlined
def suit_in_byte(byte: int) -> int:
    """All the cards of the suit that has byte number `byte`."""
    return _ONE_SUIT << (_BYTE_BITS * byte)


def _byte_of(trump: int, suit: int) -> int:
    return SUITS - 1 - (suit ^ trump)  # `suit ^ trump` is 0 for trumps, and 1 to 3 for the others.


def _card_bit(trump: int, card: int) -> int:
    suit = SUIT_OF[trump, card]
    rank_in_suit = POWER[trump, card]
    if suit == trump:
        rank_in_suit -= LOWEST_TRUMP
    return bit(_BYTE_BITS * _byte_of(trump, suit) + rank_in_suit)


def _suit_bits(trump: int, suit: int) -> int:
    return suit_in_byte(_byte_of(trump, suit))


TRUMPS = suit_in_byte(SUITS - 1)
_ALL_SUITS = sum(suit_in_byte(byte) for byte in range(SUITS))
# These translate the engine's ids, and are indexed by trump first.
CARD_BITS = np.fromfunction(np.vectorize(_card_bit), (SUITS, CARDS), dtype=np.int64)
SUIT_BITS = np.fromfunction(np.vectorize(_suit_bits), (SUITS, SUITS), dtype=np.int64)


@inlined
def encode(trump: int, cards: int) -> int:
    """Translate a set of cards from the engine's encoding."""
    encoded = 0
    while cards:
        encoded |= CARD_BITS[trump, lowest(cards)]
        cards = without_lowest(cards)
    return encoded


@inlined
def suit_of(card: int) -> int:
    """All the cards of `card`'s suit."""
    byte_start = lowest(card) & -_BYTE_BITS  # This rounds down to a multiple of eight.
    return _ONE_SUIT << byte_start


@inlined
def lowest_card(cards: int) -> int:
    return cards & -cards  # Negating keeps the lowest set bit, and flips every bit above it.


@inlined
def highest_card(cards: int) -> int:
    return bit(highest(cards))


@inlined
def above(cards: int) -> int:
    """A mask of every bit that is higher than all of `cards`. For no cards, that is every bit."""
    return -bit(highest(cards) + 1)


@inlined
def without_equivalents(cards: int, in_play: int) -> int:
    """Keep only the lowest of any `cards` that have no other card of `in_play` between them.

    `in_play` includes `cards`. One addition finds the next card in play above each of `cards`:
    shifted up by one, a card's bit carries through the run of absent cards until it lands there.
    """
    absent = _ALL_SUITS & ~in_play
    next_in_play = (cards << 1) + absent
    return cards & ~next_in_play
