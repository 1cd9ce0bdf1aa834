"""The 24 cards: their ids and names, and their suits and order under each trump suit.

The jack of trumps (the right bower) is the highest card. The other jack of the same colour (the
left bower) is the second highest and belongs to the trump suit. A card's printed suit can
therefore differ from its suit in play, which `SUIT_OF` gives.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from euchre_env._support.bits import to_set
from euchre_env._support.jit import inlined
from euchre_env.errors import EuchreError

RANK_LETTERS = "9TJQKA"
SUIT_LETTERS = "CSDH"
SUIT_SYMBOLS = "♣♠♦♥"
SUIT_WORDS = ("clubs", "spades", "diamonds", "hearts")
NINE, TEN, JACK, QUEEN, KING, ACE = range(6)
RANKS = 6
SUITS = 4
CARDS = RANKS * SUITS
DECK = (1 << CARDS) - 1  # The set of all cards.
CARD_NAMES = tuple(rank + suit for suit in SUIT_LETTERS for rank in RANK_LETTERS)
"""The names of the 24 cards, indexed by id."""

# A card's power orders it for winning tricks. Outside trumps it is the rank, from 0 to 5.
# The trumps 9, 10, Q, K and A come next, and then the bowers.
LOWEST_TRUMP = 6
LEFT_BOWER = 11
RIGHT_BOWER = 12


@inlined
def card_of(suit: int, rank: int) -> int:
    """Return the id of the card with this printed suit and rank."""
    return RANKS * suit + rank


@inlined
def printed_suit(card: int) -> int:
    """Return the suit that is printed on the card, whatever is trump."""
    return card // RANKS


@inlined
def rank_of(card: int) -> int:
    """Return the card's rank, from `NINE` to `ACE`."""
    return card % RANKS


@inlined
def same_colour_suit(suit: int) -> int:
    """Return the other suit of the same colour, which players call "next"."""
    return suit ^ 1


def _suit_in_play(trump: int, card: int) -> int:
    left_bower = card_of(same_colour_suit(trump), JACK)
    return trump if card == left_bower else printed_suit(card)


def _power(trump: int, card: int) -> int:
    rank = rank_of(card)
    if _suit_in_play(trump, card) != trump:
        return rank
    if rank == JACK:
        return RIGHT_BOWER if printed_suit(card) == trump else LEFT_BOWER
    if rank > JACK:
        return LOWEST_TRUMP + rank - 1  # The jack has moved to the top and leaves no gap.
    return LOWEST_TRUMP + rank


def _cards_in(trump: int, suit: int) -> int:
    return to_set(card for card in range(CARDS) if _suit_in_play(trump, card) == suit)


def _beaters(trump: int, card: int) -> int:
    winning_suits = (trump, _suit_in_play(trump, card))
    contenders = [other for other in range(CARDS) if _suit_in_play(trump, other) in winning_suits]
    return to_set(other for other in contenders if _power(trump, other) > _power(trump, card))


def _tabulate(function: Callable[[int, int], int], columns: int) -> NDArray[np.int64]:
    """Return `function(trump, column)` as a lookup table of shape `[SUITS, columns]`."""
    rows = [[function(trump, column) for column in range(columns)] for trump in range(SUITS)]
    return np.array(rows, np.int64)


SUIT_OF = _tabulate(_suit_in_play, CARDS)
"""`[trump, card]` is the card's suit in play."""
POWER = _tabulate(_power, CARDS)
"""`[trump, card]` is the card's power, from 0 to `RIGHT_BOWER`."""
CARDS_IN = _tabulate(_cards_in, SUITS)
"""`[trump, suit]` is the set of cards that belong to the suit in play."""
BEATERS = _tabulate(_beaters, CARDS)
"""`[trump, card]` is the set of cards that beat this card when it is winning a trick."""


_OUTLINED_SUIT_SYMBOLS = "♧♤♢♡"
_EMOJI_SELECTORS = "\ufe0e\ufe0f"  # Phones put these invisible characters after a suit symbol.
_SYMBOLS_TO_LETTERS = str.maketrans(
    SUIT_SYMBOLS + _OUTLINED_SUIT_SYMBOLS, SUIT_LETTERS + SUIT_LETTERS, _EMOJI_SELECTORS
)
# The second alternative matches any other word, so that it is reported and not skipped.
_CARD_OR_OTHER_WORD = re.compile(rf"[{RANK_LETTERS}] ?[{SUIT_LETTERS}]|[^\s,;]+")


def normalize_text(text: str) -> str:
    """Normalize typed text to upper case, with each suit symbol replaced by its letter."""
    return unicodedata.normalize("NFKC", text).translate(_SYMBOLS_TO_LETTERS).upper().strip()


def parse_cards(cards: str | Iterable[str]) -> list[int]:
    """Return the card ids in text such as "JH 10d, a♠" or in a list of names, refusing repeats.

    A card's id is `6 * suit + rank`. Ranks count from 0 in the order `9TJQKA`, and suits in the
    order `CSDH`. So the other suit of the same colour is `suit ^ 1`.
    """
    names = [cards] if isinstance(cards, str) or not isinstance(cards, Iterable) else list(cards)
    if not all(isinstance(name, str) for name in names):
        raise EuchreError(f"cards are names such as 'JH', not {cards!r}")
    text = normalize_text(" ".join(names)).replace("10", "T")
    parsed: list[int] = []
    for word in _CARD_OR_OTHER_WORD.findall(text):
        name = word.replace(" ", "")
        if name not in CARD_NAMES:
            raise EuchreError(
                f"{word[:20]!r} is not a card: write a rank (9, 10, J, Q, K, A) "
                "and then a suit (C, S, D, H), as in JH"
            )
        card = CARD_NAMES.index(name)
        if card in parsed:
            raise EuchreError(f"{name} is given twice")
        parsed.append(card)
    return parsed


def parse_card(text: str) -> int:
    """Return the id of the one card that `text` names."""
    if text in CARD_NAMES:
        return CARD_NAMES.index(text)
    cards = parse_cards(text)
    if len(cards) != 1:
        raise EuchreError(f"expected one card, not {len(cards)}: {text!r}")
    return cards[0]


def parse_suit(text: str) -> int:
    """Return a suit's id, given its letter, its symbol or its name."""
    if len(text) == 1 and text in SUIT_LETTERS:
        return SUIT_LETTERS.index(text)
    typed = normalize_text(text).lower()
    for suit, plural in enumerate(SUIT_WORDS):
        singular = plural.removesuffix("s")
        initial = plural[0]
        if typed in (plural, singular, initial):
            return suit
    raise EuchreError(f"{text[:20]!r} is not a suit: write C, S, D or H")
