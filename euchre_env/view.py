"""What an agent is shown: one seat's knowledge, in plain Python values."""

import json
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import starmap
from math import prod
from struct import Struct
from typing import Any, Self, overload

import numpy as np

from euchre_env._support.bits import has, to_list
from euchre_env._support.files import parse_json
from euchre_env.core.actions import ACTION_NAMES, ACTIONS, action_id, names_in
from euchre_env.core.cards import (
    CARD_NAMES,
    NINE,
    SUIT_LETTERS,
    SUITS,
    card_of,
    parse_card,
    parse_suit,
)
from euchre_env.core.rules import Rules
from euchre_env.core.state import (
    NONE,
    OVER,
    PHASE_NAMES,
    RULES,
    SEATS,
    TEAMS,
    VIEW,
    Array,
)
from euchre_env.core.state_arrays import rules_from_record
from euchre_env.core.view_reconstruction import view_record
from euchre_env.errors import EuchreError, one_of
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

    @property
    def key(self) -> Hashable:
        """The information state: equal for two views just if their seats know the same."""
        position = self.seat, self.dealer, self.upcard, self.discard, self.rules, *self.score
        return *position, tuple(sorted(self.hand)), tuple(self.history)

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
        return read_view(text)[0]


def read_view(text: str | bytes) -> "Views":
    """`View.from_json`, as a batch of one."""
    from pydantic import ValidationError  # slow to import, and most programs never get here

    from euchre_env._support.validation import first_problem

    fields = parse_json(text, "the view")
    if not isinstance(fields, dict):
        raise EuchreError("not a view: it must be a JSON object")
    if (version := fields.get("version", VIEW_VERSION)) != VIEW_VERSION:
        raise EuchreError(f"the view has version {version!r}, and we read only {VIEW_VERSION}")
    for name in fields:
        one_of("a view's field", name, View.__slots__)
    try:
        # Only as JSON does strict validation take a list for a tuple.
        stated = _view_parser().validate_json(json.dumps(fields), strict=True)
    except ValidationError as error:
        raise EuchreError(f"not a view: {first_problem(error)}") from None
    stated.rules = Rules.of(fields["rules"])  # pydantic passes over a misspelt rule
    views = Views.of([stated])
    view = views[0]
    actual = _consequences(view)
    for name, value in _consequences(stated).items():
        if value != actual[name]:
            raise EuchreError(
                f"the view's {name} is {getattr(stated, name)}, "
                f"but its cards and moves give {getattr(view, name)}"
            )
    return views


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
    def __getitem__(self, index: slice | Array | Sequence[int]) -> "Views": ...
    def __getitem__(self, index: int | slice | Array | Sequence[int]) -> "View | Views":
        """One view, or the batch that a slice, a mask or an array of rows picks."""
        if isinstance(index, slice):
            return Views(np.ascontiguousarray(self.records[index]))
        if isinstance(index, int) or not np.ndim(index):
            return _build_view(*_FIELDS.unpack_from(self.records[index].tobytes()))
        rows = np.asarray(index) if len(index) else np.zeros(0, int)
        if rows.ndim != 1:
            raise IndexError(f"views take a mask or rows of one dimension, not {rows.ndim}")
        return Views(self.records.take(np.arange(len(self))[rows]))

    def __iter__(self) -> Iterator[View]:
        return starmap(_build_view, _FIELDS.iter_unpack(self.records.tobytes()))


def _struct_of(record: Any) -> Struct:
    """Unpacks a record many times faster than NumPy does. What is no plain number stays bytes."""
    layout, end = "=", 0
    for name in record.names:
        field, offset, *_ = record.fields[name]
        number = {4: "i", 8: "q"}.get(field.base.itemsize) if field.base.kind == "i" else None
        layout += f"{offset - end}x"
        layout += f"{prod(field.shape)}{number}" if number else f"{field.itemsize}s"
        end = offset + field.itemsize
    return Struct(f"{layout}{record.itemsize - end}x")


_FIELDS = _struct_of(VIEW)
_MOVES: list[list[list[Any]]] = [  # by seat, phase, and the action's byte, which is 255 for NONE
    [
        [(seat, phase, name) for name in (*ACTION_NAMES, *[None] * (256 - ACTIONS))]
        for phase in PHASE_NAMES
    ]
    for seat in range(SEATS)
]


def _build_view(
    legal: int, seed: int, seat: int, hand: int, discard: int, rules: bytes,
    score_0: int, score_1: int, _points_0: int, _points_1: int, phase: int, _turn: int,
    dealer: int, upcard: int, _upcard_fate: int, bid_round: int, trump: int, maker: int,
    sitting_out: int, tricks_0: int, tricks_1: int, _played: int,
    south_lacks: int, west_lacks: int, north_lacks: int, east_lacks: int, trick_size: int,
    _led_suit: int, _winning_card: int, _winning_seat: int, moves: int,
    move_seat: bytes, move_phase: bytes, _move_trick: bytes, move_action: bytes,
) -> View:  # fmt: skip
    """From the fields of a `ViewRecord`, in their order."""
    made = zip(move_seat[:moves], move_phase, move_action, strict=False)
    history = [_MOVES[mover][kind][action] for mover, kind, action in made]
    lacks = south_lacks, west_lacks, north_lacks, east_lacks
    return View(
        version=VIEW_VERSION,
        seed=seed,
        seat=seat,
        dealer=dealer,
        score=[score_0, score_1],
        rules=_rules(rules),
        phase=PHASE_NAMES[phase],
        round=bid_round,
        hand=[*names_in(hand)],
        upcard=CARD_NAMES[upcard],
        discard=None if discard == NONE else CARD_NAMES[discard],
        trump=None if trump == NONE else SUIT_LETTERS[trump],
        maker=None if maker == NONE else maker,
        sitting_out=to_list(sitting_out) if sitting_out else [],
        trick=[(player, card) for player, _, card in history[moves - trick_size :]],
        tricks_won=[tricks_0, tricks_1],
        voids=[[*_void_suits(cards)] for cards in lacks],
        history=history,
        legal=[*names_in(legal)],
    )


@lru_cache
def _void_suits(cards: int) -> tuple[str, ...]:
    return tuple(SUIT_LETTERS[suit] for suit in range(SUITS) if has(cards, card_of(suit, NINE)))


@lru_cache
def _rules(packed: bytes) -> Rules:
    return rules_from_record(np.frombuffer(packed, RULES)[0])
