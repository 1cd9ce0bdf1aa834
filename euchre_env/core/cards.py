"""The 24 cards: their ids, their names, and how trump reorders them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from euchre_env._support.bits import to_set
from euchre_env._support.jit import inlined
from euchre_env.errors import EuchreError

RANK_LETTERS = "9TJQKA"
SUIT_LETTERS = "CSDH"
SUIT_SYMBOLS = "♣♠♦♥"
SUIT_WORDS = ("clubs", "spades", "diamonds", "hearts")
NINE, TEN, JACK, QUEEN, KING, ACE = range(6)
RANKS, SUITS, CARDS = 6, 4, 24
DECK = (1 << CARDS) - 1
CARD_NAMES = tuple(rank + suit for suit in SUIT_LETTERS for rank in RANK_LETTERS)
"""The names of the 24 cards, by id."""

# A card's power orders it within its suit: its rank, or for a trump one of these or between.
LOWEST_TRUMP, ACE_OF_TRUMPS, LEFT_BOWER, RIGHT_BOWER = 6, 10, 11, 12


@inlined
def card_of(suit: int, rank: int) -> int:
    return RANKS * suit + rank


@inlined
def printed_suit(card: int) -> int:
    return card // RANKS


@inlined
def rank_of(card: int) -> int:
    return card % RANKS


@inlined
def same_colour_suit(suit: int) -> int:
    return suit ^ 1


def _suit(trump: int, card: int) -> int:
    return trump if card == card_of(same_colour_suit(trump), JACK) else printed_suit(card)


def _power(trump: int, card: int) -> int:
    rank = rank_of(card)
    if _suit(trump, card) != trump:
        return rank
    if rank == JACK:
        return RIGHT_BOWER if printed_suit(card) == trump else LEFT_BOWER
    return LOWEST_TRUMP + rank - (rank > JACK)


def _cards_in(trump: int, suit: int) -> int:
    return to_set(card for card in range(CARDS) if _suit(trump, card) == suit)


def _beaters(trump: int, card: int) -> int:
    rivals = (other for other in range(CARDS) if _suit(trump, other) in (trump, _suit(trump, card)))
    return to_set(other for other in rivals if _power(trump, other) > _power(trump, card))


# Each table is indexed by trump first.
SUIT_OF = np.fromfunction(np.vectorize(_suit), (SUITS, CARDS), dtype=np.int64)
POWER = np.fromfunction(np.vectorize(_power), (SUITS, CARDS), dtype=np.int64)
CARDS_IN = np.fromfunction(np.vectorize(_cards_in), (SUITS, SUITS), dtype=np.int64)
BEATERS = np.fromfunction(np.vectorize(_beaters), (SUITS, CARDS), dtype=np.int64)


def plain_text(text: str) -> str:
    """Typed text in upper case, with each suit symbol as its letter."""
    symbols = str.maketrans(SUIT_SYMBOLS + "♧♤♢♡", SUIT_LETTERS * 2, "\ufe0e\ufe0f")
    return unicodedata.normalize("NFKC", text).translate(symbols).upper().strip()


def parse_cards(cards: str | Iterable[str]) -> list[int]:
    """Card ids from text such as "JH 10d, a♠", or from a list of names. None may come twice."""
    names = [cards] if isinstance(cards, str) or not isinstance(cards, Iterable) else list(cards)
    if not all(isinstance(name, str) for name in names):
        raise EuchreError(f"cards are names such as 'JH', not {cards!r}")
    text = plain_text(" ".join(names)).replace("10", "T")
    parsed: list[int] = []
    for word in re.findall(rf"[{RANK_LETTERS}] ?[{SUIT_LETTERS}]|[^\s,;]+", text):
        name = word.replace(" ", "")
        if name not in CARD_NAMES:
            raise EuchreError(
                f"{word[:20]!r} is not a card: write a rank (9, 10, J, Q, K, A) "
                "and then a suit (C, S, D, H), as in JH"
            )
        if CARD_NAMES.index(name) in parsed:
            raise EuchreError(f"{name} is given twice")
        parsed.append(CARD_NAMES.index(name))
    return parsed


def parse_card(text: str) -> int:
    if text in CARD_NAMES:
        return CARD_NAMES.index(text)
    cards = parse_cards(text)
    if len(cards) != 1:
        raise EuchreError(f"expected one card, not {len(cards)}: {text!r}")
    return cards[0]


def parse_suit(text: str) -> int:
    """A suit from its letter, its symbol or its name."""
    if len(text) == 1 and text in SUIT_LETTERS:
        return SUIT_LETTERS.index(text)
    for suit, word in enumerate(SUIT_WORDS):
        if plain_text(text).lower() in (word, word[:-1], word[0]):
            return suit
    raise EuchreError(f"{text[:20]!r} is not a suit: write C, S, D or H")
