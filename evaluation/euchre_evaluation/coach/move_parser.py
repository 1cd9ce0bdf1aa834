"""A position as people type it: their place at the table, and the moves so far."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from euchre_env._support.bits import has
from euchre_env.core.actions import ACTION_NAMES, ALONE, CALL, PASS
from euchre_env.core.cards import (
    CARD_NAMES,
    JACK,
    SUIT_OF,
    SUIT_WORDS,
    card_of,
    parse_card,
    parse_cards,
    parse_suit,
    plain_text,
    printed_suit,
    same_colour_suit,
)
from euchre_env.core.engine import legal_actions
from euchre_env.core.rules import Rules
from euchre_env.core.state import BID, DISCARD, NONE, OVER, PICKED_UP, PLAY, SEATS, Array
from euchre_env.core.view_reconstruction import view_record
from euchre_env.errors import EuchreError

PLACE_NAMES = ("first seat", "second seat", "third seat", "the dealer")
MAX_LETTERS = 2000
_YOU = 0  # the asker's seat
_PLACES = (
    r"1|1ST|FIRST|ELDEST|LEFT OF (THE )?DEALER",
    r"2|2ND|SECOND|DEALER.?S PARTNER",
    r"3|3RD|THIRD|RIGHT OF (THE )?DEALER",
    r"4|4TH|FOURTH|LAST|(THE )?DEALER",
)
_SUIT = r"(?:CLUBS?|SPADES?|DIAMONDS?|HEARTS?|[CSDH])\b"
_RANK = r"NINE|TEN|JACK|QUEEN|KING|ACE"
_ALONE = r"(?:GO(?:ES|ING)? |DEFENDS? )?(?:ALONE|LONER)\b|TAKES? OVER\b"
_MOVE = re.compile(
    rf"""(?P<passes>PASS(?:ES|ED)?\b|P\b|TURN(?:S|ED)?\ (?:IT\ )?DOWN\b)
    |(?P<discard>DISCARD(?:S|ED)?\ )?(?:
        (?P<rank>10|[9TJQKA]|(?:{_RANK})(?=\ ))\ ?(?:OF\ )?(?P<of>{_SUIT})
        |(?P<bower>RIGHT|LEFT)(?:\ BOWER)?\b)
    |(?P<bid>(?:\ ?(?:
        (?P<order>(?:ORDER|PICK|ASSIST)(?:S|ED)?(?:\ IT)?(?:\ ?UP)?\b)
        |(?P<alone>{_ALONE.replace(" ", "[ ]")})
        |(?P<suit>{_SUIT}|NEXT\b)
        |(?:CALL|MAKE|NAME)(?:S|ED|D)?\b|IN\b
    ))+)
    |(?P<slash>[/|])
    |(?P<unknown>[^\s,;.]+)""",
    re.VERBOSE,
)


def parse_place(position: int | str) -> int:
    """From 1, left of the dealer, to 4, the dealer."""
    text = re.sub(r"^SEAT | (SEAT|HAND)$", "", " ".join(plain_text(str(position)).split()))
    for place, names in enumerate(_PLACES, 1):
        if re.fullmatch(names, text):
            return place
    raise EuchreError(
        f"the position must be 1 to 4, or first, second, third or dealer, not {position!r:.40}"
    )


class Position(NamedTuple):
    views: Array  # one VIEW record
    history: list[str]  # the actions' names, without another seat's discard


def read_position(
    hand: str | Sequence[str],
    upcard: str,
    place: int,
    history: str,
    score: Sequence[int],
    rules: Rules,
) -> Position:
    """`hand` is as it was dealt. The history must end on the asker's turn."""
    if len(history) > MAX_LETTERS:
        raise EuchreError(f"the history is longer than the limit of {MAX_LETTERS:,} letters")
    known = {"dealer": -place % SEATS, "upcard": upcard, "score": score, "rules": rules}
    replay = _Replay(known, parse_cards(hand))
    for number, move in _numbered(history):
        try:
            replay.take(move)
        except EuchreError as error:
            where = f"the / after move {number}" if move["slash"] else f"move {number}"
            said = "" if move["slash"] else f", {move[0].strip().lower()[:30]!r}"
            raise EuchreError(f"{where} of the history{said}: {error}") from None
    view = replay.views[0]
    if view.phase == OVER:
        raise EuchreError("the history runs to the end of the hand: stop it at your turn")
    if view.turn != _YOU:
        sitting_out = ", and you sit out" if has(view.sitting_out, _YOU) else ""
        raise EuchreError(
            f"the history ends on the turn of {replay.mover}{sitting_out}: end it on yours"
        )
    return Position(replay.views, replay.names)


def _numbered(history: str) -> Iterator[tuple[int, re.Match[str]]]:
    text = re.sub(r"[^\S\n]+|(?<=[A-Z])[-_](?=[A-Z])", " ", plain_text(history))
    number = 0
    for move in _MOVE.finditer(re.sub(r"[][()'\"-]", " ", text)):
        number += not move["slash"]
        yield number, move


@dataclass
class _Replay:
    known: dict[str, Any]
    dealt: list[int]
    actions: list[int] = field(default_factory=list)  # with the asker's own discard

    def __post_init__(self) -> None:
        self._look()

    @property
    def names(self) -> list[str]:
        return [ACTION_NAMES[action] for action in self.actions]

    @property
    def mover(self) -> str:
        view = self.views[0]
        return PLACE_NAMES[(view.turn - view.dealer - 1) % SEATS]

    def take(self, move: re.Match[str]) -> None:
        view = self.views[0]
        if move["unknown"]:
            raise EuchreError("write a card (JH, 10s), pass, order, pick up, call hearts or alone")
        if move["slash"]:
            if view.trick_size:
                raise EuchreError(f"the trick is not over: {self.mover} has yet to play")
            return
        if view.phase == OVER:
            raise EuchreError("the hand is already over")
        if move["passes"] or move["bid"]:
            self._bid(move)
        else:
            self._card(move)
        self._look()

    def _bid(self, move: re.Match[str]) -> None:
        view = self.views[0]
        if view.phase in (DISCARD, PLAY):
            just_called = CALL <= self.actions[-1] < ALONE
            if not (just_called and move["alone"] and not move["order"] and not move["suit"]):
                raise EuchreError(f"the bidding is over, and {self.mover} is to choose a card")
            self.actions[-1] += ALONE - CALL  # as in "order up, alone"
            return
        turned, first_round = printed_suit(view.upcard), view.bid_round == 1
        suit = turned if view.trump == NONE else view.trump
        if move["suit"]:
            suit = same_colour_suit(turned) if move["suit"] == "NEXT" else parse_suit(move["suit"])
        action = PASS if move["passes"] else suit + (ALONE if move["alone"] else CALL)
        if has(legal_actions(view), action):
            self.actions.append(action)
        elif view.phase != BID:
            raise EuchreError(f"{self.mover} is asked whether to go alone: write pass or alone")
        elif action == PASS:
            raise EuchreError("the dealer is stuck, and may not pass")
        elif not first_round:
            raise EuchreError(f"{SUIT_WORDS[turned]} were turned down: name another suit")
        elif suit != turned:
            raise EuchreError(f"in round one only {SUIT_WORDS[turned]} can be made trump")
        else:
            raise EuchreError("under the Canadian loner, the dealer's partner must go alone")

    def _card(self, move: re.Match[str]) -> None:
        view = self.views[0]
        if view.phase not in (DISCARD, PLAY):
            raise EuchreError(f"it is the turn of {self.mover} to bid")
        if move["discard"] and view.phase != DISCARD:
            raise EuchreError("only your own discard is given, right after you pick up")
        if move["bower"]:
            card = card_of(
                view.trump if move["bower"] == "RIGHT" else same_colour_suit(view.trump), JACK
            )
        else:
            rank = {"NINE": "9", "10": "T"}.get(move["rank"], move["rank"][0])
            card = parse_card(rank + move["of"][0])
        if objection := self._objection(view, card):
            raise EuchreError(objection)
        self.actions.append(card)

    def _objection(self, view: Any, card: int) -> str | None:
        name = CARD_NAMES[card]
        if has(view.played, card) or card == view.discard:
            return f"{name} was already {'discarded' if card == view.discard else 'played'}"
        if view.turn == _YOU:
            if not has(view.hand, card):
                duty = "discard" if view.phase == DISCARD else "play"
                return f"it is your turn to {duty}, and you do not hold {name}"
            return None if has(view.legal, card) else f"you must follow {SUIT_WORDS[view.led_suit]}"
        if has(view.hand, card):
            return f"{name} is in your hand, but it is the turn of {self.mover}"
        if card == view.upcard and view.upcard_fate != PICKED_UP:
            return f"{name} was turned up, and nobody took it"
        if card == view.upcard and view.turn != view.dealer:
            return f"the dealer took {name}, but it is the turn of {self.mover}"
        if has(view.ruled_out[view.turn], card):
            return f"{self.mover} has failed to follow {SUIT_WORDS[SUIT_OF[view.trump, card]]}"
        return None

    def _look(self) -> None:
        self.views = view_record(
            seat=_YOU, hand=[CARD_NAMES[card] for card in self.dealt], history=self.actions,
            as_dealt=True, **self.known,
        )  # fmt: skip
