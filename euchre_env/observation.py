"""The observation: a view encoded as a flat vector of zeros and ones, which `SEGMENTS` lays out.

The observation holds all that the player may know in this hand, and nothing else. Seats count
clockwise from the observer (self, left, partner, right), and the observer's team comes first. The
score appears as the points that each team still needs, clipped at 15.

With relative suits, observations and action ids rename every suit to `suit ^ anchor`, where the
anchor is trump, or the upcard's suit while bidding. The anchor then appears as clubs and the other
suit of its colour as spades, so positions that differ only by this symmetry get the same
observation.
"""

from dataclasses import dataclass
from math import prod
from typing import Any, Literal

import numpy as np

from euchre_env._support.bits import has, lowest, without_lowest
from euchre_env._support.jit import entry_point, inlined, jitable
from euchre_env.core.actions import ACTIONS, ALONE, CALL, PASS
from euchre_env.core.cards import CARDS, NINE, SUITS, card_of, printed_suit, rank_of
from euchre_env.core.engine import points_needed, team_of, tricks_played
from euchre_env.core.record_arrays import ViewArray
from euchre_env.core.rules import MAX_LONE_MARCH_POINTS
from euchre_env.core.state import (
    BID,
    NONE,
    PHASE_NAMES,
    PLAY,
    SEATS,
    TEAMS,
    TRICKS,
    Array,
    ViewRecord,
)
from euchre_env.errors import EuchreError, one_of

OBSERVATION_VERSION = 1
MAX_POINTS_NEEDED = 15  # The segment `points_needed` is clipped here.

Suits = Literal["absolute", "relative"]


@dataclass(frozen=True)
class Segment:
    """A named part of a flat vector. Its `meaning` is shown in the manual."""

    name: str
    shape: tuple[int, ...]
    meaning: str


def layout_of(segments: tuple[Segment, ...]) -> np.dtype[Any]:
    """Return a record dtype whose fields are the segments and whose bytes are the flat vector."""
    return np.dtype((np.record, [(part.name, np.int8, part.shape) for part in segments]))


# Trained networks depend on this list, so a new rule needs a new version with its own segments.
RULE_FLAGS = (
    Segment("stick_the_dealer", (), "this house rule is on"),
    Segment("makers_lose", (), "`euchre_penalty` is `makers_lose`"),
    Segment("dealer_may_take_over", (), "this house rule is on"),
    Segment("defend_alone", (), "this house rule is on"),
    Segment("canadian_loner", (), "this house rule is on"),
    Segment("lead_left_of_loner", (), "`loner_lead` is `left_of_loner`"),
)
SEGMENTS = (
    Segment("hand", (CARDS,), "the cards that the observer holds"),
    Segment("discard", (CARDS,), "the discarded card, if the observer is the dealer"),
    Segment("upcard", (CARDS,), "the card that was turned up after the deal"),
    Segment("upcard_fate", (4,), "face up, picked up, turned down, or dead (the dealer sits out)"),
    Segment("phase", (len(PHASE_NAMES),), "one-hot: " + ", ".join(PHASE_NAMES)),
    Segment("turn", (SEATS,), "the seat to act"),
    Segment("dealer", (SEATS,), "the dealer's seat"),
    Segment("bids", (2, SEATS, 3), "by round and seat: passed, called, or called alone"),
    Segment("maker", (SEATS,), "the seat that called trump"),
    Segment("sitting_out", (SEATS,), "the seats whose partners play alone"),
    Segment("trump", (SUITS,), "the trump suit"),
    Segment("played_by", (SEATS, CARDS), "by seat: the cards it has played"),
    Segment("played_in", (TRICKS, CARDS), "by trick: the cards played to it"),
    Segment("trick", (CARDS,), "the cards in the current trick"),
    Segment("led_suit", (SUITS,), "the suit led to the current trick"),
    Segment("winning_seat", (SEATS,), "the seat that is winning the current trick"),
    Segment("voids", (SEATS, SUITS), "by seat: the suits it has failed to follow"),
    Segment("tricks_won", (TEAMS, TRICKS), "by team: tricks won, as a thermometer code"),
    Segment(
        "points_needed", (TEAMS, MAX_POINTS_NEEDED), "by team: points to win, as a thermometer code"
    ),
    Segment(
        "lone_march_points", (MAX_LONE_MARCH_POINTS,), "this house rule, as a thermometer code"
    ),
    *RULE_FLAGS,
)
OBSERVATION = layout_of(SEGMENTS)
OBSERVATION_SIZE = sum(prod(segment.shape) for segment in SEGMENTS)
"""The number of entries in an observation."""


def _relative_action(anchor: int, action: int) -> int:
    if action < CARDS:
        return card_of(printed_suit(action) ^ anchor, rank_of(action))
    if action == PASS:
        return action
    first_of_kind = ALONE if action >= ALONE else CALL
    suit = action - first_of_kind
    return first_of_kind + (suit ^ anchor)


RELATIVE_ACTIONS = np.array(
    [[_relative_action(anchor, action) for action in range(ACTIONS)] for anchor in range(SUITS)],
    np.uint8,  # An unsigned index spares compiled code the test for a negative one.
)
"""`[anchor, action]` is the action with its suit XORed with the anchor. Each row inverts itself."""


def is_relative(suits: Suits) -> bool:
    """Check the option `suits`, and return whether it asks for relative suits."""
    one_of("suits", suits, ("absolute", "relative"))
    return suits == "relative"


@inlined
def anchor_suit(view: ViewRecord, relative: bool) -> int:
    """Return the suit that appears as clubs. With absolute suits, that is clubs itself."""
    if not relative:
        return 0
    return printed_suit(view.upcard) if view.trump == NONE else view.trump


@inlined
def relative_seat(view: ViewRecord, seat: int) -> int:
    """Return `seat` counted clockwise from the observer: 0 self, 1 left, 2 partner, 3 right."""
    return (seat - view.seat) % SEATS


@inlined
def encode_multi_hot(row: Array, actions: int, index_of: Array) -> None:
    """Set `row[index_of[action]]` to 1 for each member of a bit set of actions or cards."""
    while actions:
        row[index_of[lowest(actions)]] = 1
        actions = without_lowest(actions)


@inlined
def encode_thermometer(row: Array, count: int) -> None:
    """Set the first `count` entries of `row` to 1, and the rest to 0."""
    # Comparing int8 values lets the loop compile to a single vector operation.
    limit = np.int8(max(0, min(count, len(row))))
    for position in range(len(row)):
        row[position] = np.int8(position) < limit


@jitable
def encode_rules(view: ViewRecord, out: Any) -> None:
    """Fill the `RULE_FLAGS` segments of the record `out`."""
    out.stick_the_dealer = view.rules.stick_the_dealer
    out.makers_lose = view.rules.makers_lose
    out.dealer_may_take_over = view.rules.dealer_may_take_over
    out.defend_alone = view.rules.defend_alone
    out.canadian_loner = view.rules.canadian_loner
    out.lead_left_of_loner = view.rules.lead_left_of_loner


@inlined
def encode(view: ViewRecord, relative: bool, out: Any, mask: Array) -> None:
    """Encode `view` into the OBSERVATION record `out` and the action mask `mask`, `[ACTIONS]`.

    Both must be all zeros beforehand.
    """
    anchor = anchor_suit(view, relative)
    index_of = RELATIVE_ACTIONS[anchor]
    encode_multi_hot(mask, view.legal, index_of)
    encode_multi_hot(out.hand, view.hand, index_of)
    if view.discard != NONE:
        out.discard[index_of[view.discard]] = 1
    out.upcard[index_of[view.upcard]] = 1
    out.upcard_fate[view.upcard_fate] = 1
    out.phase[view.phase] = 1
    out.turn[relative_seat(view, view.turn)] = 1
    out.dealer[relative_seat(view, view.dealer)] = 1
    if view.trump != NONE:
        out.trump[view.trump ^ anchor] = 1
        out.maker[relative_seat(view, view.maker)] = 1
    if view.trick_size:
        out.led_suit[view.led_suit ^ anchor] = 1
        out.winning_seat[relative_seat(view, view.winning_seat)] = 1
    for seat in range(SEATS):
        seat_index = relative_seat(view, seat)
        ruled_out = view.ruled_out[seat]
        out.sitting_out[seat_index] = has(view.sitting_out, seat)
        for suit in range(SUITS):
            # A nine never changes suit, so it shows whether its whole suit is ruled out.
            out.voids[seat_index, suit] = has(ruled_out, card_of(suit ^ anchor, NINE))
    for team_index in range(TEAMS):
        team = team_of(view.seat + team_index)
        encode_thermometer(out.tricks_won[team_index], view.tricks_won[team])
        encode_thermometer(out.points_needed[team_index], points_needed(view, team))
    encode_thermometer(out.lone_march_points, view.rules.lone_march_points)
    encode_rules(view, out)
    _encode_history(view, index_of, out)


@inlined
def _encode_history(view: ViewRecord, index_of: Array, out: Any) -> None:
    """Fill the segments `bids`, `played_by`, `played_in` and `trick`."""
    # These are read once, or the compiler would reload them after every store to `out`.
    observer = view.seat
    moves = view.moves
    for move in range(moves):
        seat_index = (view.move_seat[move] - observer) % SEATS
        action = view.move_action[move]
        if view.move_phase[move] == PLAY:
            card = index_of[np.uint8(action)]
            trick = np.uint8(view.move_trick[move])
            out.played_by[seat_index, card] = 1
            out.played_in[trick, card] = 1
        elif view.move_phase[move] == BID:
            round_index = move // SEATS
            kind = int(action >= CALL) + int(action >= ALONE)  # 0 is pass, 1 call and 2 alone.
            out.bids[round_index, seat_index, kind] = 1
    if view.trick_size:
        current_trick = out.played_in[tricks_played(view)]
        for card in range(CARDS):
            out.trick[card] = current_trick[card]


@entry_point
def _encode_views(
    view_records: ViewArray, relative: bool, observations: Array, masks: Array
) -> None:
    for row, view in enumerate(view_records):
        encode(view, relative, observations[row], masks[row])


def encode_views(view_records: ViewArray, relative: bool) -> tuple[Array, Array]:
    """Return int8 observations `[views, OBSERVATION_SIZE]` and masks `[views, ACTIONS]`."""
    observations = np.zeros(len(view_records), OBSERVATION)
    masks = np.zeros((len(view_records), ACTIONS), np.int8)
    _encode_views(view_records, relative, observations, masks)
    return as_vectors(observations), masks


@entry_point
def rename_actions(view_records: ViewArray, relative: bool, actions: Array) -> Array:
    """Convert one action for each view from relative suits to absolute ones, or the reverse.

    Ids that are out of range stay as they are, so that the caller can report them.
    """
    renamed = actions.copy()
    for row, view in enumerate(view_records):
        if 0 <= actions[row] < ACTIONS:
            renamed[row] = RELATIVE_ACTIONS[anchor_suit(view, relative), actions[row]]
    return renamed


def as_vectors(records: Array) -> Array:
    """Reinterpret records of int8 segments as int8 `[records, entries]`, without a copy."""
    return np.ndarray((len(records), records.itemsize), np.int8, records)


def decode(observation: Array) -> dict[str, Array]:
    """Split an observation into its segments, by name and in their shapes. Batch axes are kept."""
    vector = np.ascontiguousarray(observation, np.int8)
    if vector.shape[-1] != OBSERVATION_SIZE:
        raise EuchreError(f"an observation has {OBSERVATION_SIZE} entries, not {vector.shape[-1]}")
    record = vector.view(OBSERVATION)[..., 0]
    return {segment.name: record[segment.name] for segment in SEGMENTS}
