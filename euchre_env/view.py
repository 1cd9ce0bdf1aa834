"""What an agent is shown: one seat's knowledge, in plain Python values."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Self, overload

import numpy as np

from euchre_env._support.bits import bit, has, size, to_list, to_set
from euchre_env._support.files import parse_json
from euchre_env._support.jit import entry_point
from euchre_env.core import engine
from euchre_env.core.actions import ACTION_NAMES, ACTIONS, PASS, action_id, action_names
from euchre_env.core.cards import (
    CARD_NAMES,
    DECK,
    NINE,
    SUIT_LETTERS,
    SUITS,
    card_of,
    parse_card,
    parse_cards,
    parse_suit,
)
from euchre_env.core.chance import COIN_BITS
from euchre_env.core.rules import Rules
from euchre_env.core.state import (
    DISCARD,
    HAND_SIZE,
    NONE,
    OVER,
    PHASE_NAMES,
    PICKED_UP,
    PLAY,
    RULES,
    SEATS,
    TEAMS,
    VIEW,
    Array,
)
from euchre_env.core.state_arrays import checked_score, rules_from_record, rules_record
from euchre_env.errors import EuchreError, one_of, whole_number
from euchre_env.observation import Suits, encode_views, is_relative
from euchre_env.render.text import position_text, sorted_hand

VIEW_VERSION = 1

Move = tuple[int, str, str | None]  # seat, phase, action


@dataclass(slots=True)
class View:
    """One seat's view of a hand; docs/agents.md explains each field."""

    version: int
    seed: int
    seat: int
    dealer: int
    score: list[int]
    rules: Rules
    phase: str
    round: int
    hand: list[str]
    upcard: str
    discard: str | None
    trump: str | None
    maker: int | None
    sitting_out: list[int]
    trick: list[tuple[int, str]]
    tricks_won: list[int]
    voids: list[list[str]]
    history: list[Move]
    legal: list[str]

    def __str__(self) -> str:
        return position_text(self, {self.seat: sorted_hand(self.hand, self)})

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values."""
        return {name: getattr(self, name) for name in self.__slots__} | {
            "rules": dict(vars(self.rules))
        }

    def to_json(self) -> str:
        """The line that an `exec:` program is sent."""
        return json.dumps(self.to_dict())

    @classmethod
    def from_json(cls, text: str) -> "View":
        """The view that `to_json` wrote. One that no hand can lead to is refused."""
        from pydantic import ValidationError  # slow to import, and most programs never get here

        from euchre_env._support.validation import first_problem

        fields = parse_json(text, "the view")
        if not isinstance(fields, dict):
            raise EuchreError("not a view: it must be a JSON object")
        if (version := fields.get("version", VIEW_VERSION)) != VIEW_VERSION:
            raise EuchreError(f"the view has version {version!r}, and we read only {VIEW_VERSION}")
        for name in fields:
            one_of("a view's field", name, cls.__slots__)
        try:
            # Only as JSON does strict validation take a list for a tuple.
            stated = _view_parser().validate_json(json.dumps(fields), strict=True)
        except ValidationError as error:
            raise EuchreError(f"not a view: {first_problem(error)}") from None
        stated.rules = Rules.of(fields["rules"])  # pydantic passes over a misspelt rule
        view = Views.of([stated])[0]
        actual = _consequences(view)
        for name, value in _consequences(stated).items():
            if value != actual[name]:
                raise EuchreError(
                    f"the view's {name} is {getattr(stated, name)}, "
                    f"but its cards and moves give {getattr(view, name)}"
                )
        return view


@lru_cache
def _view_parser() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(View)


def _consequences(view: View) -> dict[str, object]:
    """The fields that follow from the others, in a form that ignores order and spelling."""
    return {
        "history": [(seat, phase) for seat, phase, _ in view.history],
        "phase": view.phase,
        "round": view.round,
        "trump": view.trump and parse_suit(view.trump),
        "maker": view.maker,
        "sitting_out": set(view.sitting_out),
        "trick": [(seat, parse_card(card)) for seat, card in view.trick],
        "tricks_won": view.tricks_won,
        "voids": [set(map(parse_suit, suits)) for suits in view.voids],
        "legal": set(map(action_id, view.legal)),
    }


class Views(Sequence[View]):
    """A batch of views. `records` holds them as compiled code reads them."""

    def __init__(self, records: Array) -> None:
        self.records = records

    @classmethod
    def of(cls, views: Sequence[View]) -> Self:
        """A batch of single views, which is what `Agent.act` takes."""
        records = np.zeros(len(views), VIEW)
        for row, view in enumerate(views):
            record_at = partial(
                view_record, seat=view.seat, hand=view.hand, dealer=view.dealer, upcard=view.upcard,
                history=[action for _, _, action in view.history], discard=view.discard,
                rules=view.rules, seed=view.seed,
            )  # fmt: skip
            score = view.score
            if view.phase == PHASE_NAMES[OVER] and len(score) == TEAMS:
                paid = record_at()[0].points.tolist()  # which the replay adds again
                score = [now - won for now, won in zip(score, paid, strict=True)]
            records[row] = record_at(score=score)[0]
        return cls(records)

    def observations(self, suits: Suits = "absolute") -> tuple[Array, Array]:
        """The environments' int8 observations `[views, 446]` and action masks `[views, 33]`."""
        return encode_views(self.records, is_relative(suits))

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, index: int) -> View: ...
    @overload
    def __getitem__(self, index: slice) -> "Views": ...
    def __getitem__(self, index: int | slice) -> "View | Views":
        if isinstance(index, slice):
            return Views(np.ascontiguousarray(self.records[index]))
        row = range(len(self))[index]
        return next(iter(Views(self.records[row : row + 1])))

    def __iter__(self) -> Iterator[View]:
        # Whole columns convert to Python many times faster than single fields do.
        columns = [self.records[name].tolist() for name in _COLUMNS]
        rules = self.records["rules"].view(f"V{RULES.itemsize}").tolist()
        return map(_build_view, rules, _move_codes(self.records).tolist(), *columns)


_COLUMNS = (
    "seed", "seat", "dealer", "score", "phase", "bid_round", "hand", "upcard", "discard", "trump",
    "maker", "sitting_out", "trick_size", "tricks_won", "ruled_out", "moves", "legal",
)  # fmt: skip
_MOVES: list[Any] = [
    (seat, phase, action)
    for seat in range(SEATS)
    for phase in PHASE_NAMES
    for action in (None, *ACTION_NAMES)
]


@entry_point
def _move_codes(views: Array) -> Array:
    """Each view's history as indexes into `_MOVES`."""
    longest = 0
    for view in views:
        longest = max(longest, view.moves)
    codes = np.zeros((len(views), longest), np.int16)
    for row, view in enumerate(views):
        for move in range(view.moves):
            seat_and_phase = view.move_seat[move] * len(PHASE_NAMES) + view.move_phase[move]
            codes[row, move] = seat_and_phase * (ACTIONS + 1) + view.move_action[move] - NONE
    return codes


def _build_view(
    rules: bytes, move_codes: list[int], seed: int, seat: int, dealer: int, score: list[int],
    phase: int, bid_round: int, hand: int, upcard: int, discard: int, trump: int, maker: int,
    sitting_out: int, trick_size: int, tricks_won: list[int], ruled_out: list[int], moves: int,
    legal: int,
) -> View:  # fmt: skip
    history = [_MOVES[code] for code in move_codes[:moves]]
    return View(
        version=VIEW_VERSION,
        seed=seed,
        seat=seat,
        dealer=dealer,
        score=score,
        rules=_rules(rules),
        phase=PHASE_NAMES[phase],
        round=bid_round,
        hand=[*_names(hand)],
        upcard=CARD_NAMES[upcard],
        discard=None if discard == NONE else CARD_NAMES[discard],
        trump=None if trump == NONE else SUIT_LETTERS[trump],
        maker=None if maker == NONE else maker,
        sitting_out=to_list(sitting_out) if sitting_out else [],
        trick=[(player, card) for player, _, card in history[moves - trick_size :]],
        tricks_won=tricks_won,
        voids=[[*_void_suits(cards)] for cards in ruled_out],
        history=history,
        legal=[*_names(legal)],
    )


@lru_cache(1 << 16)
def _names(actions: int) -> tuple[str, ...]:
    return tuple(action_names(actions))


@lru_cache
def _void_suits(cards: int) -> tuple[str, ...]:
    return tuple(SUIT_LETTERS[suit] for suit in range(SUITS) if has(cards, card_of(suit, NINE)))


@lru_cache
def _rules(packed: bytes) -> Rules:
    return rules_from_record(np.frombuffer(packed, RULES)[0])


def view_record(
    *,
    seat: int,
    hand: str | Sequence[str],
    dealer: int,
    upcard: str,
    history: Sequence[str | int | None] = (),
    discard: str | None = None,
    score: Sequence[int] = (0, 0),
    rules: Rules,
    seed: int = 0,
) -> Array:
    """A one-element VIEW array from what a seat knows. `hand` is the cards it holds now.

    `history` lists the actions so far; None stands for the discard.
    """
    views = np.zeros(1, VIEW)
    view = views[0]
    view["rules"], view.score = rules_record(rules)[0], checked_score(score, rules)
    view.seat = whole_number("seat", seat, 0, SEATS - 1)
    view.seed = whole_number("a view's seed", seed, 0, 2**COIN_BITS - 1)
    view.hand = to_set(parse_cards(hand))
    view.discard = NONE if discard is None else parse_card(discard)
    actions = np.array([NONE if move is None else action_id(move) for move in history], np.int64)
    dealer = whole_number("dealer", dealer, 0, SEATS - 1)
    refused = _replay(views, dealer, parse_card(upcard), actions)
    if refused != NONE:
        raise EuchreError(f"move {refused + 1} of the history, {history[refused]}, cannot be made")
    _check_own_cards(view)
    if not _hidden_hands_can_be_dealt(views):
        raise EuchreError("no deal agrees with this view: some seat has failed to follow suit")
    return views


@entry_point
def _replay(views: Array, dealer: int, upcard: int, actions: Array) -> int:
    """Announce `actions`, and return the index of the first impossible one or NONE."""
    view = views[0]
    engine.open_bidding(view, dealer, upcard)
    for move, action in enumerate(actions):
        if view.phase == PLAY:
            gone = view.played | view.ruled_out[view.turn] | view.hand
            if view.upcard_fate != PICKED_UP or view.turn != dealer:
                gone |= bit(upcard)
            possible = 0 <= action < PASS and not has(gone, action)
        elif view.phase == DISCARD:
            possible = action == NONE
        else:
            possible = action >= PASS and has(engine.legal_actions(view), action)
        if not possible:
            return move
        engine.announce(view, action)
    view.legal = engine.legal_actions(view) if view.turn == view.seat else 0
    return NONE


def _check_own_cards(view: Any) -> None:
    expected = engine.cards_held(view, view.seat)
    if size(view.hand) != expected:
        raise EuchreError(f"the hand must have {expected} cards, not {size(view.hand)}")
    own = view.hand | (0 if view.discard == NONE else bit(view.discard))
    picked_up = view.seat == view.dealer and view.upcard_fate == PICKED_UP
    if has(own, view.upcard) and not picked_up:
        raise EuchreError(f"{CARD_NAMES[view.upcard]} is given twice: in the hand and turned up")
    if view.discard != NONE and not (picked_up and expected <= HAND_SIZE):
        raise EuchreError("a discard can be given only for a dealer who has made one")
    if view.discard != NONE and has(view.hand | view.played, view.discard):
        raise EuchreError(f"{CARD_NAMES[view.discard]} is given twice: as the discard and in play")
    all_known = picked_up and (view.discard != NONE or view.phase == DISCARD)
    if all_known and not has(own | view.played, view.upcard):
        raise EuchreError(f"the dealer picked up {CARD_NAMES[view.upcard]}, but never held it")
    if withheld := view.hand & view.ruled_out[view.seat]:
        raise EuchreError(f"the hand holds {_names(withheld)[0]}, yet did not follow its suit")


@entry_point
def _hidden_hands_can_be_dealt(views: Array) -> bool:
    """By Hall's theorem: every group of other seats must be able to hold as many as it has."""
    view = views[0]
    hidden = DECK & ~(view.hand | view.played | (0 if view.discard == NONE else bit(view.discard)))
    for group in range(1 << SEATS):
        held = possible = 0
        for seat in range(SEATS):
            if has(group, seat) and seat != view.seat:
                picked_up = seat == view.dealer and view.upcard_fate == PICKED_UP
                held += engine.cards_held(view, seat)
                possible |= hidden & ~view.ruled_out[seat] & ~(0 if picked_up else bit(view.upcard))
        if size(possible) < held:
            return False
    return True
