"""Replays a typed history under the rules, to build the view of the player who asks for advice.

A history lists every move from the first bid up to your turn. It includes your own discard, but not
another seat's.

| move | write |
| --- | --- |
| pass | `pass`, `p`, `turn down` |
| call the upcard's suit | `order`, `order up`, `pick up`, `assist` |
| call any suit | `call hearts`, `call H`, `hearts`, `next` |
| go alone | `alone`, or any call with `alone` before or after it |
| play or discard a card | `10s`, `TS`, `J♥`, `jack of hearts`, `right`, `left` |
| the dealer takes the upcard after another seat's order | `pick up`, or nothing |
| take over, under `dealer_may_take_over` | `takes over`; to decline, `pass` or `pick up` |
| defend alone, under `defend_alone` | `defend alone`; to decline, `pass` |

- A `/` may separate tricks. A misplaced one is an error.
- Under `defend_alone`, the defenders answer after the discard, clockwise from the maker.
- An impossible history gets an error with the number of the move and the reason. If the move needs
  a house rule that is off, the error names the rule.
- Commas are optional, with one exception. Where `dealer_may_take_over` or `defend_alone` gives
  another player the next decision, a bare `alone` after a comma is that player's answer. Under
  `dealer_may_take_over`, `order alone` is the maker going alone, and `order, alone` is the dealer
  taking over. `takes over` and `defend alone` are never ambiguous.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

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
    printed_suit,
    same_colour_suit,
)
from euchre_env.core.engine import legal_actions
from euchre_env.core.record_arrays import ViewArray
from euchre_env.core.rules import Rules
from euchre_env.core.state import (
    BID,
    DEFEND,
    DISCARD,
    NONE,
    OVER,
    PICKED_UP,
    PLAY,
    SEATS,
    TAKE_OVER,
    ViewRecord,
)
from euchre_env.core.view_reconstruction import view_record
from euchre_env.errors import EuchreError
from euchre_env.view import View
from euchre_evaluation.coach.move_parser import POSITION_NAMES, TypedMove, parse_moves

_YOU = 0  # the seat of the player who asks


class TypedPosition(NamedTuple):
    """A position as it was read."""

    record: ViewArray  # the one view of the player who asks
    history: list[str]  # the actions' names, without another seat's discard


@dataclass(frozen=True)
class PastMove:
    """One move of a history, and who was taken to have made it."""

    position: int  # 1 is left of the dealer, and 4 is the dealer
    phase: str  # bid, take_over, discard, defend or play
    action: str | None  # None for another seat's discard


def place_of(seat: int, dealer: int) -> int:
    """A seat's place at the table, from 1 for the seat left of the dealer to 4 for the dealer."""
    return (seat - dealer - 1) % SEATS + 1


def past_moves(view: View) -> list[PastMove]:
    """The view's history, by places at the table, with the viewer's own discard filled in."""
    return [
        PastMove(place_of(seat, view.dealer), phase, view.discard if phase == "discard" else action)
        for seat, phase, action in view.history
    ]


def read_position(
    hand: str | Sequence[str],
    upcard: str,
    place: int,
    history: str,
    score: Sequence[int],
    rules: Rules,
) -> TypedPosition:
    """The position after `history`, which must end on the asker's turn. `hand` is as dealt."""
    moves = parse_moves(history)
    replay = _Replay(hand, upcard, place, score, rules)
    number = 0
    for move, following in pairwise([*moves, TypedMove()]):
        if move.says("slash"):
            where = f"the / after move {number} of the history"
        else:
            number += 1
            where = f"move {number} of the history, {move.text[:30]!r}"
        try:
            replay.take(move, following)
        except EuchreError as error:
            raise EuchreError(f"{where}: {error}") from None

    if replay.view.phase == OVER:
        raise EuchreError("the history runs to the end of the hand: stop it at your turn")
    if replay.view.turn != _YOU:
        sitting_out = ", and you sit out" if has(replay.view.sitting_out, _YOU) else ""
        raise EuchreError(
            f"the history ends on the turn of {replay.mover}{sitting_out}: end it on yours"
        )
    return TypedPosition(replay.record, [ACTION_NAMES[action] for action in replay.actions])


class _Replay:
    """Turns typed moves into actions one at a time, and says why if a move is impossible."""

    def __init__(
        self, hand: str | Sequence[str], upcard: str, place: int, score: Sequence[int], rules: Rules
    ) -> None:
        self._dealt = [CARD_NAMES[card] for card in parse_cards(hand)]
        self._upcard = upcard
        self._dealer = -place % SEATS
        self._score = score
        self._rules = rules
        self._joined: TypedMove | None = None  # an "alone" that was read with the move before it
        self.actions: list[int] = []  # with the asker's own discard, and no other
        self._rebuild_view()

    @property
    def view(self) -> ViewRecord:
        """The asker's view after the moves so far."""
        return self.record[0]

    @property
    def mover(self) -> str:
        """The name of the place whose turn it is."""
        return POSITION_NAMES[place_of(self.view.turn, self._dealer) - 1]

    def take(self, move: TypedMove, following: TypedMove) -> None:
        """Apply `move`. An "alone" in the `following` move may belong to it, despite a comma."""
        if move is self._joined:
            return
        if move.says("unknown"):
            raise EuchreError("write a card (JH, 10s), pass, order, pick up, call hearts or alone")
        if move.says("slash"):
            if self.view.trick_size:
                raise EuchreError(f"the trick is not over: {self.mover} has yet to play")
        elif self.view.phase == OVER:
            raise EuchreError("the hand is already over")
        elif move.says("card"):
            self._play_or_discard(move)
        elif move.says("take_over"):
            self._take_over(move)
        elif move.says("defend"):
            self._defend_alone(move)
        elif self.view.phase == BID:
            self._bid(move, following)
        elif move.says("pick_up"):
            self._pick_up(move, following)
        else:
            self._answer_call(move)

    def _bid(self, move: TypedMove, following: TypedMove) -> None:
        """A pass or a call in either round of the bidding."""
        view = self.view
        legal = legal_actions(view)
        if move.says("pass"):
            if not has(legal, PASS):
                raise EuchreError("the dealer is stuck, and may not pass")
            self._append(PASS)
            return

        suit = self._suit_of(move)
        upcard_suit = SUIT_WORDS[printed_suit(view.upcard)]
        if not has(legal, ALONE + suit):
            if view.bid_round == 1:
                raise EuchreError(f"in round one only {upcard_suit} can be made trump")
            raise EuchreError(f"{upcard_suit} were turned down: name another suit")

        may_have_partner = has(legal, CALL + suit)
        orders_up = may_have_partner and view.bid_round == 1 and view.turn != view.dealer
        # If the dealer is asked next, an "alone" after a comma is the dealer's answer.
        dealer_is_asked = orders_up and self._rules.dealer_may_take_over
        if move.says("alone") or (not dealer_is_asked and self._join_alone(following)):
            self._append(ALONE + suit)
        elif may_have_partner:
            self._append(CALL + suit)
        else:
            raise EuchreError("under the Canadian loner, the dealer's partner must go alone")

    def _pick_up(self, move: TypedMove, following: TypedMove) -> None:
        """A "pick up" after the call. It is no action of its own unless the dealer has a choice."""
        view = self.view
        if view.phase != TAKE_OVER:
            if view.bid_round == 2:
                raise EuchreError("the upcard was turned down, so nobody picks it up")
            if view.upcard_fate != PICKED_UP:
                raise EuchreError("the dealer sits out, so nobody picks the upcard up")
            if self.actions[-1] < PASS or DEFEND in view.move_phase[: view.moves]:
                raise EuchreError("the dealer has already picked the upcard up")
        self._check_suit(move)

        # Once the maker is alone, a further "alone" can only be a defender's.
        goes_alone = move.says("alone") or (not view.sitting_out and self._join_alone(following))
        if not goes_alone:
            if view.phase == TAKE_OVER:
                self._append(PASS)
        elif view.maker == view.dealer:
            self.actions.pop()
            self._append(ALONE + view.trump)
        else:
            self._take_over(move)

    def _answer_call(self, move: TypedMove) -> None:
        """A pass, or an "alone" that does not say whose it is, after trump has been made."""
        view = self.view
        is_asked = view.phase in (TAKE_OVER, DEFEND)
        if move.says("pass") and is_asked:
            self._append(PASS)
            return
        if move.says("alone") and not move.says("order") and (is_asked or self.actions[-1] >= PASS):
            if view.sitting_out:
                self._defend_alone(move)
                return
            if view.bid_round == 1 and view.maker != view.dealer:
                self._take_over(move)
                return
        raise self._out_of_turn()

    def _take_over(self, move: TypedMove) -> None:
        if not self._rules.dealer_may_take_over:
            raise EuchreError(
                "the dealer can take over a call only under the rule dealer_may_take_over, which "
                'is off. If the maker goes alone, write "order alone"'
            )
        if self.view.phase != TAKE_OVER:
            raise EuchreError(
                "the dealer can take over only right after another seat orders up without going "
                "alone"
            )
        self._check_suit(move)
        self._append(ALONE + self.view.trump)

    def _defend_alone(self, move: TypedMove) -> None:
        view = self.view
        if not self._rules.defend_alone:
            raise EuchreError(
                "a defender can go alone only under the rule defend_alone, which is off"
            )
        if not view.sitting_out:
            raise EuchreError("a defender can go alone only against a maker who goes alone")
        if view.phase == DISCARD:
            raise EuchreError("give your discard first: the defenders are asked after it")
        if view.phase != DEFEND:
            raise self._out_of_turn()
        self._check_suit(move)
        self._append(ALONE + view.trump)

    def _play_or_discard(self, move: TypedMove) -> None:
        view = self.view
        term = move.terms["card"]
        if view.phase not in (DISCARD, PLAY):
            raise self._out_of_turn()
        if term["discard"] and view.phase != DISCARD:
            raise EuchreError("only your own discard is given, right after you pick up")
        if term["bower"] == "RIGHT":
            card = card_of(view.trump, JACK)
        elif term["bower"] == "LEFT":
            card = card_of(same_colour_suit(view.trump), JACK)
        else:
            rank = {"NINE": "9", "10": "T"}.get(term["rank"], term["rank"][0])
            card = parse_card(rank + term["card_suit"][0])
        self._check_card(card)
        self._append(card)

    def _check_card(self, card: int) -> None:
        """Raise an error if the asker can tell that the mover cannot play this card."""
        view = self.view
        name = CARD_NAMES[card]
        if card == view.discard:
            raise EuchreError(f"{name} was already discarded")
        if has(view.played, card):
            raise EuchreError(f"{name} was already played")
        if view.turn == _YOU:
            if not has(view.hand, card):
                duty = "discard" if view.phase == DISCARD else "play"
                raise EuchreError(f"it is your turn to {duty}, and you do not hold {name}")
            if not has(view.legal, card):
                raise EuchreError(f"you must follow {SUIT_WORDS[view.led_suit]}")
        elif has(view.hand, card):
            raise EuchreError(f"{name} is in your hand, but it is the turn of {self.mover}")
        elif card == view.upcard and view.upcard_fate != PICKED_UP:
            raise EuchreError(f"{name} was turned up, and nobody took it")
        elif card == view.upcard and view.turn != view.dealer:
            raise EuchreError(f"the dealer took {name}, but it is the turn of {self.mover}")
        elif has(view.ruled_out[view.turn], card):
            suit = SUIT_WORDS[SUIT_OF[view.trump, card]]
            raise EuchreError(f"{self.mover} has failed to follow {suit}")

    def _suit_of(self, move: TypedMove) -> int:
        """The suit that a bid names. By default it is trump, or before that the upcard's suit."""
        upcard_suit = printed_suit(self.view.upcard)
        if not move.says("suit"):
            return upcard_suit if self.view.trump == NONE else int(self.view.trump)
        name = move.terms["suit"]["suit_name"]
        return same_colour_suit(upcard_suit) if name == "NEXT" else parse_suit(name)

    def _check_suit(self, move: TypedMove) -> None:
        if self._suit_of(move) != self.view.trump:
            raise EuchreError(f"{SUIT_WORDS[self.view.trump]} are already trump")

    def _join_alone(self, following: TypedMove) -> bool:
        """If `following` is just the word "alone", use it up as part of the present move."""
        is_alone = following.says("alone") and set(following.terms) <= {"alone", "call"}
        if is_alone:
            self._joined = following
        return is_alone

    def _out_of_turn(self) -> EuchreError:
        """The error for a move of the wrong kind, which says what kind is due."""
        due = {
            BID: f"it is the turn of {self.mover} to bid",
            TAKE_OVER: "the dealer is asked whether to take over: write pass or takes over",
            DEFEND: f"{self.mover} is asked whether to defend alone: write pass or defends alone",
        }
        otherwise = f"the bidding is over, and {self.mover} is to choose a card"
        return EuchreError(due.get(self.view.phase, otherwise))

    def _append(self, action: int) -> None:
        self.actions.append(action)
        self._rebuild_view()

    def _rebuild_view(self) -> None:
        self.record = view_record(
            seat=_YOU,
            hand=self._dealt,
            dealer=self._dealer,
            upcard=self._upcard,
            history=self.actions,
            score=self._score,
            rules=self._rules,
            as_dealt=True,
        )
