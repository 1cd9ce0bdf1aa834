"""The 33 actions: 24 cards, pass, four calls and four lone calls."""

from collections.abc import Iterable
from functools import lru_cache
from operator import index
from typing import Any

from euchre_env._support.bits import to_list
from euchre_env.core.cards import (
    CARD_NAMES,
    CARDS,
    SUIT_LETTERS,
    SUITS,
    parse_card,
    parse_suit,
    plain_text,
)
from euchre_env.errors import EuchreError

PASS = CARDS
CALL = PASS + 1  # plus the suit
ALONE = CALL + SUITS  # plus the suit
ACTIONS = ALONE + SUITS

ACTION_NAMES = (
    *CARD_NAMES,
    "pass",
    *(f"call {suit}" for suit in SUIT_LETTERS),
    *(f"alone {suit}" for suit in SUIT_LETTERS),
)
"""The names of the 33 actions, by id."""
ACTION_IDS = {name: action for action, name in enumerate(ACTION_NAMES)}


def action_id(action: Any) -> int:
    """An action's id, from the id itself or from text such as "JH", "pass" or "alone ♠"."""
    if isinstance(action, str):
        return ACTION_IDS[action] if action in ACTION_IDS else _parse(action)
    try:
        number = index(action)
    except TypeError:
        number = -1
    if not 0 <= number < ACTIONS or isinstance(action, bool):
        raise EuchreError(f"{action!r} is not an action: ids run from 0 to {ACTIONS - 1}")
    return number


def action_names(actions: int | Iterable[int]) -> list[str]:
    """The names in a bit set or a sequence of actions."""
    members = actions if isinstance(actions, Iterable) else to_list(actions)
    return [ACTION_NAMES[action] for action in members]


@lru_cache(1 << 16)
def names_in(actions: int) -> tuple[str, ...]:
    """`action_names` of a bit set, for paths that are too hot to work them out each time."""
    return tuple(action_names(actions))


def _parse(text: str) -> int:
    try:
        match plain_text(text).split():
            case ["PASS"]:
                return PASS
            case ["CALL", suit]:
                return CALL + parse_suit(suit)
            case ["ALONE", suit]:
                return ALONE + parse_suit(suit)
            case _:
                return parse_card(text)
    except EuchreError:
        raise EuchreError(
            f"{text[:40]!r} is not an action: write a card (JH), pass, call H or alone H"
        ) from None
