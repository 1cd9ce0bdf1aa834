"""The notation's names for cards. One that is known only in part stands for a set of cards."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from euchre_env._support.bits import bit, to_set
from euchre_env.core.cards import (
    JACK,
    RANK_LETTERS,
    RANKS,
    SUIT_LETTERS,
    SUITS,
    card_of,
    parse_card,
    plain_text,
    same_colour_suit,
)
from euchre_env.errors import EuchreError

UNKNOWN = "X"
SCENARIO_TRUMP = SUIT_LETTERS.index("S")  # a black suit, so that `h` stays hearts
_RANKS = {letter: [rank] for rank, letter in enumerate(RANK_LETTERS)}
_RANKS |= {"N": _RANKS["9"], UNKNOWN: list(range(RANKS))}


def is_scenario(names: Iterable[str]) -> bool:
    """Whether a deal gives its suits only by their relation to trump."""
    suits = {_plain(name)[-1:] for name in names}
    return bool(suits & set("TNG") or (suits & set("RL") and "H" not in suits)) and not (
        suits & set("CSD")
    )


@dataclass(frozen=True)
class CardNames:
    trump: int
    suits: dict[str, list[int]]  # by letter

    @classmethod
    def under(cls, trump: int, scenario: bool) -> Self:
        others = [suit for suit in range(SUITS) if suit not in (trump, same_colour_suit(trump))]
        suits = {letter: [suit] for suit, letter in enumerate(SUIT_LETTERS)}
        suits |= {
            "T": [trump],
            "N": [same_colour_suit(trump)],
            "G": others,
            UNKNOWN: list(range(SUITS)),
        }
        if scenario:
            suits |= {"G": others[:1], "H": others[1:]}
        return cls(trump, suits)

    def cards(self, name: str) -> int:
        """The set of cards that `name` may mean."""
        match list(_plain(name)):
            case ["R"]:
                return bit(card_of(self.trump, JACK))
            case ["L"]:
                return bit(card_of(same_colour_suit(self.trump), JACK))
            case ["B"]:
                raise EuchreError("we do not play with a joker (B)")
            case ["X"]:
                return self.cards("Xx")
            case [rank, suit] if rank in _RANKS and suit in self.suits:
                return to_set(card_of(s, r) for s in self.suits[suit] for r in _RANKS[rank])
            case _:
                return bit(parse_card(name))  # which explains what is wrong


def _plain(name: str) -> str:
    return plain_text(name).replace("10", "T").replace(" ", "")
