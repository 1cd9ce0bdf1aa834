"""Cards, seats and numbers as a player says them."""

from collections.abc import Sequence

from euchre_env.core.cards import (
    CARD_NAMES,
    LEFT_BOWER,
    POWER,
    RIGHT_BOWER,
    SUIT_WORDS,
)
from euchre_env.core.state import SEATS
from euchre_env.render.text import pretty

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six")
_BOWERS = {LEFT_BOWER: "the left bower", RIGHT_BOWER: "the right bower"}
_SEATS = ("you", "the opponent on your left", "your partner", "the opponent on your right")


def card_words(card: int, trump: int) -> str:
    """Such as "the 10♥" or "the left bower"."""
    return _BOWERS.get(POWER[trump, card], f"the {pretty(CARD_NAMES[card])}")


def seat_words(seat: int, viewer: int) -> str:
    return _SEATS[(seat - viewer) % SEATS]


def singular_suit(suit: int) -> str:
    return SUIT_WORDS[suit].removesuffix("s")


def counted(count: int, noun: str) -> str:
    """Such as "no trumps", "one trump" or "two trumps"."""
    ending = "" if count == 1 else "s"
    return f"{_NUMBERS[count]} {noun}{ending}"


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """Such as "a", "a and b" or "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, this keeps the capitals of the cards' names."""
    return text[0].upper() + text[1:]
