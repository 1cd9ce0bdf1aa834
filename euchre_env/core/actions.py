"""The action space: the ids and names of the 33 actions.

A card's action plays it or discards it. `call` makes a suit trump. `alone` does the same, and the
caller plays without its partner. Under the house rules that allow it, `alone` also takes over
another player's call, or defends alone.
"""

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
    normalize_text,
    parse_card,
    parse_suit,
)
from euchre_env.errors import EuchreError

PASS = CARDS
CALL = PASS + 1
ALONE = CALL + SUITS
ACTIONS = ALONE + SUITS

ACTION_NAMES = (
    *CARD_NAMES,
    "pass",
    *(f"call {suit}" for suit in SUIT_LETTERS),
    *(f"alone {suit}" for suit in SUIT_LETTERS),
)
"""The names of the 33 actions, indexed by id."""
ACTION_IDS = {name: action for action, name in enumerate(ACTION_NAMES)}


def action_id(action: Any) -> int:
    """Return an action's id, given the id itself or text such as "JH", "pass" or "alone ♠"."""
    if isinstance(action, str):
        return ACTION_IDS[action] if action in ACTION_IDS else _parse_action(action)
    try:
        number = index(action)
    except TypeError:
        number = -1
    if not 0 <= number < ACTIONS or isinstance(action, bool):
        raise EuchreError(f"{action!r} is not an action: ids run from 0 to {ACTIONS - 1}")
    return number


def action_names(actions: int | Iterable[int]) -> list[str]:
    """Return the names of some actions, given as a bit set or as a sequence of ids."""
    ids = actions if isinstance(actions, Iterable) else to_list(actions)
    return [ACTION_NAMES[action] for action in ids]


@lru_cache(1 << 16)
def cached_action_names(actions: int) -> tuple[str, ...]:
    """Return the names in a bit set of actions from a cache, for use on hot paths."""
    return tuple(action_names(actions))


def _parse_action(text: str) -> int:
    try:
        match normalize_text(text).split():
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
