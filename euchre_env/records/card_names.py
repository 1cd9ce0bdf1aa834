"""The notation's names for cards, each read as the set of cards that it may mean.

A name is a rank and then a suit, and either may be X for unknown. The rank N is a nine. Besides C,
S, D and H, a suit may be given relative to trump: T is trump, N is "next" (the other suit of its
colour), and G is "green" (either suit of the other colour). R and L are the right and left bowers.

A scenario is a deal that names no real suit. There G and H are the two green suits.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Self

from euchre_env._support.bits import bit, to_set
from euchre_env.core.cards import (
    DECK,
    JACK,
    NINE,
    RANK_LETTERS,
    RANKS,
    SUIT_LETTERS,
    SUITS,
    card_of,
    normalize_text,
    parse_card,
    same_colour_suit,
)
from euchre_env.errors import EuchreError

UNKNOWN = "X"
# With a black suit as trump, a scenario's second green suit, H, really is hearts.
SCENARIO_TRUMP = SUIT_LETTERS.index("S")

_RANKS_BY_LETTER = {
    **{letter: [rank] for rank, letter in enumerate(RANK_LETTERS)},
    "N": [NINE],
    UNKNOWN: list(range(RANKS)),
}


def is_scenario(names: Iterable[str]) -> bool:
    """Return whether a deal with these card names gives its suits only relative to trump."""
    last_letters = {_normalize(name)[-1:] for name in names}
    if last_letters & {"C", "S", "D"}:
        return False
    if last_letters & {"T", "N", "G"}:
        return True
    # With no relative suit to suggest otherwise, H means real hearts.
    names_a_bower = bool(last_letters & {"R", "L"})
    return names_a_bower and "H" not in last_letters


@dataclass(frozen=True)
class CardNames:
    """The meaning of the card names under one trump suit."""

    trump: int
    suits_by_letter: dict[str, list[int]]

    @classmethod
    def for_trump(cls, trump: int, scenario: bool) -> Self:
        """Work out which suits each letter may mean."""
        next_suit = same_colour_suit(trump)
        green_suits = [suit for suit in range(SUITS) if suit not in (trump, next_suit)]
        suits_by_letter = {letter: [suit] for suit, letter in enumerate(SUIT_LETTERS)}
        suits_by_letter["T"] = [trump]
        suits_by_letter["N"] = [next_suit]
        suits_by_letter[UNKNOWN] = list(range(SUITS))
        if scenario:
            suits_by_letter["G"] = [green_suits[0]]
            suits_by_letter["H"] = [green_suits[1]]
        else:
            suits_by_letter["G"] = green_suits
        return cls(trump, suits_by_letter)

    def candidates(self, name: str) -> int:
        """Return the set of cards that `name` may mean."""
        match list(_normalize(name)):
            case ["R"]:
                return bit(card_of(self.trump, JACK))
            case ["L"]:
                return bit(card_of(same_colour_suit(self.trump), JACK))
            case ["B"]:
                raise EuchreError("we do not play with a joker (B)")
            case ["X"]:
                return DECK
            case [rank, suit] if rank in _RANKS_BY_LETTER and suit in self.suits_by_letter:
                pairs = product(self.suits_by_letter[suit], _RANKS_BY_LETTER[rank])
                return to_set(card_of(suit_id, rank_id) for suit_id, rank_id in pairs)
            case _:
                return bit(parse_card(name))  # Its error explains how to write a card.


def _normalize(name: str) -> str:
    return normalize_text(name).replace("10", "T").replace(" ", "")
