"""What an agent is shown: one seat's information state.

`View` holds it as plain Python values, and converts to and from JSON. `Views` is a batch of the
VIEW records that compiled code reads, and builds a `View` from one only on request.
"""

import json
import zlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import starmap
from math import prod
from struct import Struct
from typing import Any, Self, overload

import numpy as np

from euchre_env._support.bits import has, to_list
from euchre_env._support.files import parse_json
from euchre_env.core.actions import ACTION_NAMES, ACTIONS, action_id, cached_action_names
from euchre_env.core.cards import (
    CARD_NAMES,
    NINE,
    SUIT_LETTERS,
    SUITS,
    card_of,
    parse_card,
    parse_suit,
)
from euchre_env.core.record_arrays import ViewArray, blank_views, contiguous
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
    ViewRecord,
)
from euchre_env.core.state_arrays import rules_from_record
from euchre_env.core.view_reconstruction import view_record
from euchre_env.errors import EuchreError, one_of
from euchre_env.history import History, blank_history, write_histories
from euchre_env.observation import Suits, encode_views, is_relative
from euchre_env.render.text import position_text, sorted_hand

VIEW_VERSION = 1
REQUIRED_FIELDS = ("seat", "hand", "dealer", "upcard", "history")
# These stand in for the fields that a view's JSON leaves out, until its moves are replayed.
_PLACEHOLDERS: dict[str, Any] = {
    "version": VIEW_VERSION,
    "seed": 0,
    "score": [0, 0],
    "rules": {},
    "phase": "bid",
    "round": 1,
    **dict.fromkeys(("discard", "trump", "maker")),
    **dict.fromkeys(("sitting_out", "trick", "tricks_won", "voids", "legal"), ()),
}

Move = tuple[int, str, str | None]
"""A seat, a phase and an action. The action is None where it is hidden or unknown."""


@dataclass(slots=True)
class View:
    """Everything that one seat knows about the current hand. It has the same fields in JSON.

    Seats run from 0 to 3, clockwise, and seats 0 and 2 are team 0. Cards and actions are names such
    as "JH" and "call H". `print` shows the position, and Jupyter draws it.
    """

    version: int  # The version of this format, which is 1.
    seed: int  # Random bits for an agent that samples its action. They tell nothing about the deal.
    seat: int  # The seat whose view this is.
    dealer: int  # The dealer's seat.
    score: list[int]  # Each team's points in the game.
    rules: Rules  # The value of every house rule.
    phase: str  # "bid", "take_over", "discard", "defend", "play" or "over".
    round: int  # The round of bidding, 1 or 2.
    hand: list[str]  # The cards that the seat holds now.
    upcard: str  # The card that was turned up after the deal.
    discard: str | None  # Only the dealer sees the discard.
    trump: str | None  # The trump suit's letter, once it is called.
    maker: int | None  # The seat that called trump.
    sitting_out: list[int]  # The seats whose partners play alone.
    trick: list[tuple[int, str]]  # The current trick, as (seat, card).
    tricks_won: list[int]  # Each team's tricks in this hand.
    voids: list[list[str]]  # The suits that each seat has failed to follow.
    history: list[Move]  # This hand's moves as (seat, phase, action), with None for the discard.
    legal: list[str]  # The legal actions, of which there are none on another seat's turn.

    def __str__(self) -> str:
        return position_text(self, {self.seat: sorted_hand(self.hand, self)})

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _repr_png_(self) -> bytes:
        from euchre_env.render.image import position_png  # Only pictures need Pillow.

        return position_png(self, {self.seat: sorted_hand(self.hand, self)})

    @property
    def key(self) -> Hashable:
        """A hashable information state, equal for two views exactly when they know the same."""
        return (
            self.seat,
            self.dealer,
            self.upcard,
            self.discard,
            self.rules,
            *self.score,
            tuple(sorted(self.hand)),
            tuple(self.history),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the fields by name, with the rules as a dict too."""
        fields = {name: getattr(self, name) for name in self.__slots__}
        fields["rules"] = dict(vars(self.rules))
        return fields

    def to_json(self) -> str:
        """Return the view as one line of JSON, which is what an `exec:` program is sent."""
        return json.dumps(self.to_dict())

    @classmethod
    def from_json(cls, text: str) -> "View":
        """Parse `to_json`'s output or a short request. One that no deal leads to is refused.

        A request needs only `seat`, `hand`, `dealer`, `upcard` and `history`. `score` is 0-0 by
        default, and `rules` lists only those that differ from the defaults. Without a `seed`, one
        is derived from the position. The other fields are derived too, and are checked if given.

        The dealer's own discard cannot be derived, so name it in `history` or as `discard`. In a
        request for another seat, a discard that is named in `history` is ignored.
        """
        return read_view(text)[0]


def read_view(text: str | bytes) -> "Views":
    """Parse a view from JSON into a batch of one, and check that its fields agree.

    Only the `REQUIRED_FIELDS` must be given. The others are derived, or have their defaults.
    """
    return view_of_json(parse_json(text, "the view"))


def view_of_json(fields: Any) -> "Views":
    """`read_view` for JSON that has been parsed."""
    _check_fields(fields)
    stated = _typed_view(_PLACEHOLDERS | fields)
    _hide_discard(stated)
    views = Views.of([stated])
    if "seed" not in fields:
        seed_from_position(views)
    replayed = views[0]
    if replayed == stated:
        return views
    expected = _derived_fields(replayed)
    for name, value in _derived_fields(stated).items():
        if name in fields and value != expected[name]:
            raise EuchreError(
                f"the view's {name} is {getattr(stated, name)}, "
                f"but its cards and moves give {getattr(replayed, name)}"
            )
    return views


def seed_from_position(views: "Views") -> None:
    """Give each view a `seed` that depends on what its seat knows, where no table provides one.

    A fixed seed would make a sampling agent draw the same number at every move.
    """
    views.records["seed"] = [zlib.crc32(repr(view.key).encode()) >> 1 for view in views]


def _check_fields(fields: object) -> None:
    """Check the version of a view's JSON, and the names of its fields."""
    if not isinstance(fields, dict):
        raise EuchreError("not a view: it must be a JSON object")
    version = fields.get("version", VIEW_VERSION)
    if version != VIEW_VERSION:
        raise EuchreError(f"the view has version {version!r}, and we read only {VIEW_VERSION}")
    for name in fields:
        one_of("a view's field", name, View.__slots__)
    if missing := [name for name in REQUIRED_FIELDS if name not in fields]:
        raise EuchreError(
            f"not a view: it needs {', '.join(REQUIRED_FIELDS)}, and lacks {', '.join(missing)}"
        )


def _typed_view(fields: dict[str, Any]) -> View:
    """Build a view from all its fields, checking only their types."""
    # pydantic is slow to import, and most programs never parse a view.
    import pydantic

    try:
        # Strict validation accepts a list for a tuple only when its input is JSON text.
        stated: View = _view_parser().validate_json(json.dumps(fields), strict=True)
    except pydantic.ValidationError as error:
        from euchre_env._support.validation import first_problem

        raise EuchreError(f"not a view: {first_problem(error)}") from None
    stated.rules = Rules.of(fields["rules"])  # pydantic would ignore a misspelt rule.
    return stated


def _hide_discard(view: View) -> None:
    """An app may name the discard among the moves. Only the dealer's view may keep it."""
    for move, (seat, phase, card) in enumerate(view.history):
        if phase != "discard" or card is None:
            continue
        view.history[move] = (seat, phase, None)
        if seat == view.seat:
            if view.discard is not None and parse_card(view.discard) != parse_card(card):
                raise EuchreError(
                    f"the view's discard is {view.discard}, but its moves give {card}"
                )
            view.discard = card


@lru_cache
def _view_parser() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(View)


def _derived_fields(view: View) -> dict[str, object]:
    """Return the fields that follow from the cards and actions, ignoring order and spelling."""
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
    """A batch of views. `records` holds them as the array that compiled code reads.

    An integer index gives one `View`. A slice, a mask or an array of rows gives a smaller batch.
    """

    def __init__(self, records: ViewArray) -> None:
        self.records = records

    @classmethod
    def of(cls, views: Sequence[View]) -> Self:
        """Build a batch, which is what `Agent.act` takes, by replaying each view's history."""
        view_records = blank_views(len(views))
        for row, view in enumerate(views):
            score = view.score
            if view.phase == PHASE_NAMES[OVER] and len(score) == TEAMS:
                # The score includes this hand's points, which the replay will add again.
                points = _replayed_record(view, (0, 0)).points.tolist()
                score = [total - won for total, won in zip(score, points, strict=True)]
            view_records[row] = _replayed_record(view, score)
        return cls(view_records)

    def observations(self, suits: Suits = "absolute") -> tuple[Array, Array]:
        """Return the environments' int8 observations `[views, 446]` and masks `[views, 33]`."""
        return encode_views(self.records, is_relative(suits))

    def history(self, suits: Suits = "absolute") -> History:
        """Return each view's moves as padded arrays, the same that `BatchEnv.history` gives."""
        history = blank_history(len(self))
        write_histories(is_relative(suits), self.records, *history)
        return history

    def __len__(self) -> int:
        return len(self.records)

    @overload
    def __getitem__(self, index: int) -> View: ...
    @overload
    def __getitem__(self, index: slice | Array | Sequence[int]) -> "Views": ...
    def __getitem__(self, index: int | slice | Array | Sequence[int]) -> "View | Views":
        """Return one view, or the batch that a slice, a mask or an array of rows selects."""
        if isinstance(index, slice):
            return Views(contiguous(self.records[index]))
        if isinstance(index, int) or not np.ndim(index):
            packed = self.records[index].tobytes()  # type: ignore[index, attr-defined]
            return _build_view(*_VIEW_STRUCT.unpack_from(packed))
        # NumPy would read an empty list as floats, which cannot be indices.
        rows = np.asarray(index) if len(index) else np.zeros(0, int)
        if rows.ndim != 1:
            raise IndexError(f"views take a mask or rows of one dimension, not {rows.ndim}")
        row_numbers = np.arange(len(self))[rows]
        return Views(self.records.take(row_numbers))

    def __iter__(self) -> Iterator[View]:
        return starmap(_build_view, _VIEW_STRUCT.iter_unpack(self.records.tobytes()))


def _replayed_record(view: View, starting_score: Sequence[int]) -> ViewRecord:
    """Return the VIEW record that the view's cards and history lead to."""
    record = view_record(
        seat=view.seat,
        hand=view.hand,
        dealer=view.dealer,
        upcard=view.upcard,
        history=[action for _, _, action in view.history],
        discard=view.discard,
        score=starting_score,
        rules=view.rules,
        seed=view.seed,
    )
    return record[0]


def _struct_of(dtype: Any) -> Struct:
    """Return a `Struct` that unpacks a record of `dtype`, many times faster than NumPy does.

    Each int32 or int64 becomes one value, also within an array. Any other field stays bytes.
    """
    integer_codes = {np.dtype(np.int32): "i", np.dtype(np.int64): "q"}
    layout = "="
    end = 0
    for name in dtype.names:
        field, offset = dtype.fields[name]
        layout += f"{offset - end}x"  # This skips the padding before the field.
        if field.base in integer_codes:
            layout += f"{prod(field.shape)}{integer_codes[field.base]}"
        else:
            layout += f"{field.itemsize}s"
        end = offset + field.itemsize
    layout += f"{dtype.itemsize - end}x"
    return Struct(layout)


def _moves_by_action_byte(seat: int, phase: str) -> list[Any]:
    """Return the `Move` for each value of an action's unsigned byte, where NONE reads as 255."""
    moves: list[Move] = [(seat, phase, None)] * 256
    moves[:ACTIONS] = [(seat, phase, name) for name in ACTION_NAMES]
    return moves


_VIEW_STRUCT = _struct_of(VIEW)
# Every possible move is built once, and looked up as `[seat][phase][action byte]`.
_MOVES = [[_moves_by_action_byte(seat, phase) for phase in PHASE_NAMES] for seat in range(SEATS)]


def _build_view(
    legal: int,
    seed: int,
    seat: int,
    hand: int,
    discard: int,
    rules: bytes,
    score_0: int,
    score_1: int,
    _points_0: int,
    _points_1: int,
    phase: int,
    _turn: int,
    dealer: int,
    upcard: int,
    _upcard_fate: int,
    bid_round: int,
    trump: int,
    maker: int,
    sitting_out: int,
    tricks_0: int,
    tricks_1: int,
    _played: int,
    ruled_out_0: int,
    ruled_out_1: int,
    ruled_out_2: int,
    ruled_out_3: int,
    trick_size: int,
    _led_suit: int,
    _winning_card: int,
    _winning_seat: int,
    moves: int,
    move_seat: bytes,
    move_phase: bytes,
    _move_trick: bytes,
    move_action: bytes,
) -> View:
    """Build a `View` from the values that `_VIEW_STRUCT` unpacks, in `ViewRecord`'s order."""
    move_bytes = zip(move_seat[:moves], move_phase, move_action, strict=False)
    history = [_MOVES[player][phase_id][action] for player, phase_id, action in move_bytes]
    ruled_out = (ruled_out_0, ruled_out_1, ruled_out_2, ruled_out_3)
    return View(
        version=VIEW_VERSION,
        seed=seed,
        seat=seat,
        dealer=dealer,
        score=[score_0, score_1],
        rules=_unpack_rules(rules),
        phase=PHASE_NAMES[phase],
        round=bid_round,
        hand=[*cached_action_names(hand)],
        upcard=CARD_NAMES[upcard],
        discard=None if discard == NONE else CARD_NAMES[discard],
        trump=None if trump == NONE else SUIT_LETTERS[trump],
        maker=None if maker == NONE else maker,
        sitting_out=to_list(sitting_out) if sitting_out else [],
        trick=[(player, card) for player, _, card in history[moves - trick_size :]],
        tricks_won=[tricks_0, tricks_1],
        voids=[[*_void_suits(cards)] for cards in ruled_out],
        history=history,
        legal=[*cached_action_names(legal)],
    )


@lru_cache
def _void_suits(ruled_out: int) -> tuple[str, ...]:
    """Return the letters of the suits whose cards are in the set `ruled_out`."""
    # A nine never changes suit, so it shows whether its whole suit is ruled out.
    suits = [suit for suit in range(SUITS) if has(ruled_out, card_of(suit, NINE))]
    return tuple(SUIT_LETTERS[suit] for suit in suits)


@lru_cache
def _unpack_rules(packed: bytes) -> Rules:
    return rules_from_record(np.frombuffer(packed, RULES)[0])
