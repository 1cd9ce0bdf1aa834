"""Parses what people type about a position: their place at the table, and the moves so far.

This module knows only the words. `position.py` checks them against the rules.
"""

import re
from dataclasses import dataclass, field

from euchre_env.core.cards import normalize_text
from euchre_env.errors import EuchreError

POSITION_NAMES = ("first seat", "second seat", "third seat", "the dealer")
MAX_LETTERS = 2000

_PLACE_PATTERNS = (
    r"1|1ST|FIRST|ELDEST|LEFT OF (THE )?DEALER",
    r"2|2ND|SECOND|DEALER.?S PARTNER",
    r"3|3RD|THIRD|RIGHT OF (THE )?DEALER",
    r"4|4TH|FOURTH|LAST|(THE )?DEALER",
)
_SUIT = r"(?:CLUBS?|SPADES?|DIAMONDS?|HEARTS?|[CSDH])\b"
_RANK = r"(?:10|[9TJQKA]|(?:NINE|TEN|JACK|QUEEN|KING|ACE)(?= ))"
_UP = r"(?:S|ED)?(?: IT)?(?: ?UP)?\b"
# The kinds of term that moves are made of. The first pattern that matches decides.
_TERM_PATTERNS = {
    "pass": r"PASS(?:ES|ED)?\b|P\b|TURN(?:S|ED)? (?:IT )?DOWN\b",
    "card": rf"(?P<discard>DISCARD(?:S|ED)? )?"
    rf"(?:(?P<rank>{_RANK}) ?(?:OF )?(?P<card_suit>{_SUIT})|(?P<bower>RIGHT|LEFT)(?: BOWER)?\b)",
    "order": rf"(?:ORDER|ASSIST){_UP}",
    "pick_up": rf"PICK{_UP}",
    "call": r"(?:CALL|MAKE|NAME)(?:S|ED|D)?\b",
    "take_over": r"(?:TAKES?|TAKING|TOOK)(?: IT)? ?OVER\b",
    "defend": r"DEFEND(?:S|ED|ING)? (?:ALONE|LONER)\b",
    "alone": r"(?:GO(?:ES|ING)? )?(?:ALONE|LONER)\b",
    "suit": rf"(?:IN )?(?P<suit_name>{_SUIT}|NEXT\b)",
    "slash": r"[/|]",
    "unknown": r"[^\s,;.]+",
}
_TERM = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _TERM_PATTERNS.items()))
# Only these terms can join into one move, as in "call hearts alone".
_BID_TERMS = {"order", "pick_up", "call", "take_over", "defend", "alone", "suit"}


@dataclass
class TypedMove:
    """One move as it was typed, or a `/` between tricks."""

    terms: dict[str, re.Match[str]] = field(default_factory=dict)  # by kind, in the order typed

    def says(self, *kinds: str) -> bool:
        """Whether the move has a term of any of these kinds."""
        return any(kind in self.terms for kind in kinds)

    @property
    def text(self) -> str:
        return " ".join(term[0] for term in self.terms.values()).lower()


def parse_place(position: int | str) -> int:
    """A place at the table, from 1 for the seat left of the dealer to 4 for the dealer."""
    words = " ".join(normalize_text(str(position)).split())
    name = re.sub(r"^SEAT | (SEAT|HAND)$", "", words)
    for place, pattern in enumerate(_PLACE_PATTERNS, 1):
        if re.fullmatch(pattern, name):
            return place
    raise EuchreError(
        f"the position must be 1 to 4, or first, second, third or dealer, not {position!r:.40}"
    )


def parse_moves(history: str) -> list[TypedMove]:
    """Split a history into moves. Punctuation always ends a move, but need not be there."""
    if len(history) > MAX_LETTERS:
        raise EuchreError(f"the history is longer than the limit of {MAX_LETTERS:,} letters")
    terms = list(_TERM.finditer(_normalized(history)))
    moves: list[TypedMove] = []
    for index, term in enumerate(terms):
        joined = index > 0 and _are_adjacent(terms[index - 1], term)
        if not (joined and _continues(moves[-1], terms[index:])):
            moves.append(TypedMove())
        moves[-1].terms[_kind(term)] = term
    return moves


def _normalized(history: str) -> str:
    """Upper case, with one space between words unless a line break or punctuation parts them."""
    text = normalize_text(history)
    text = re.sub(r"(?<=[A-Z])[-_](?=[A-Z])", " ", text)  # as in "pick-up"
    text = re.sub(r"(?:[^\S\n]|\()+", " ", text)  # as in "order (alone)"
    return re.sub(r"[][)'\"-]", " ", text)


def _kind(term: re.Match[str]) -> str:
    return str(term.lastgroup)


def _are_adjacent(first: re.Match[str], second: re.Match[str]) -> bool:
    return second.string[first.end() : second.start()] == " "


def _continues(move: TypedMove, terms: list[re.Match[str]]) -> bool:
    """Whether the first of `terms` belongs to `move`, rather than to the next player's move."""
    kind = _kind(terms[0])
    if not {kind, *move.terms} <= _BID_TERMS or move.says(kind):
        return False
    if kind in ("take_over", "defend"):
        return False  # These answer another player's call.
    if kind == "pick_up":
        return list(move.terms) == ["alone"]  # After a call, it is what the dealer does next.
    if kind == "alone" and move.says("defend"):
        return False
    if kind == "alone" and move.says("suit") and len(terms) > 1:
        # In "call H alone H", each suit belongs to a move of its own.
        return not (_kind(terms[1]) == "suit" and _are_adjacent(terms[0], terms[1]))
    return True
