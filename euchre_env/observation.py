"""The observation vector. `SEGMENTS` defines it; the encoder, decoder and docs follow from that."""

from dataclasses import dataclass
from math import prod
from typing import Any, Literal

import numpy as np

from euchre_env._support.bits import has, lowest, without_lowest
from euchre_env._support.jit import entry_point, inlined, jitable
from euchre_env.core.actions import ACTIONS, ALONE, CALL, PASS
from euchre_env.core.cards import CARDS, NINE, SUITS, card_of, printed_suit, rank_of
from euchre_env.core.engine import points_needed, team_of, tricks_played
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
MAX_POINTS_NEEDED = 15

Suits = Literal["absolute", "relative"]


@dataclass(frozen=True)
class Segment:
    name: str
    shape: tuple[int, ...]
    meaning: str


def layout_of(segments: tuple[Segment, ...]) -> np.dtype[Any]:
    """A record whose bytes are the flat int8 vector, and whose fields are its segments."""
    return np.dtype((np.record, [(part.name, np.int8, part.shape) for part in segments]))


# Closed, as trained networks depend on it: a new rule goes into a new version's own segments.
RULE_FLAGS = (
    Segment("stick_the_dealer", (), "the rule is in force"),
    Segment("makers_lose", (), "`euchre_penalty` is `makers_lose`"),
    Segment("dealer_may_take_over", (), "the rule is in force"),
    Segment("defend_alone", (), "the rule is in force"),
    Segment("canadian_loner", (), "the rule is in force"),
    Segment("lead_left_of_loner", (), "`loner_lead` is `left_of_loner`"),
)
SEGMENTS = (
    Segment("hand", (CARDS,), "own cards"),
    Segment("discard", (CARDS,), "own discard, for the dealer"),
    Segment("upcard", (CARDS,), "the turned card"),
    Segment("upcard_fate", (4,), "face up, picked up, turned down, or dead as the dealer sits out"),
    Segment("phase", (len(PHASE_NAMES),), ", ".join(PHASE_NAMES)),
    Segment("turn", (SEATS,), "the seat to act"),
    Segment("dealer", (SEATS,), "the dealer's seat"),
    Segment("bids", (2, SEATS, 3), "by round and seat: passed, called, or called alone"),
    Segment("maker", (SEATS,), "the maker's seat"),
    Segment("sitting_out", (SEATS,), "the partners of those who play alone"),
    Segment("trump", (SUITS,), "the trump suit"),
    Segment("played_by", (SEATS, CARDS), "by seat: the cards it has played"),
    Segment("played_in", (TRICKS, CARDS), "by trick: the cards played to it"),
    Segment("trick", (CARDS,), "the cards of the open trick"),
    Segment("led_suit", (SUITS,), "the suit led to the open trick"),
    Segment("winning_seat", (SEATS,), "who is winning the open trick"),
    Segment("voids", (SEATS, SUITS), "by seat: the suits it has failed to follow"),
    Segment("tricks_won", (TEAMS, TRICKS), "by team: a one for each trick won"),
    Segment("points_needed", (TEAMS, MAX_POINTS_NEEDED), "by team: a one for each point to go"),
    Segment("lone_march_points", (MAX_LONE_MARCH_POINTS,), "a one for each point of a lone march"),
    *RULE_FLAGS,
)
OBSERVATION = layout_of(SEGMENTS)
OBSERVATION_SIZE = sum(prod(segment.shape) for segment in SEGMENTS)
"""The number of entries in an observation."""


def _renamed(anchor: int, action: int) -> int:
    if action < CARDS:
        return card_of(printed_suit(action) ^ anchor, rank_of(action))
    first = ALONE if action >= ALONE else CALL
    return action if action == PASS else first + ((action - first) ^ anchor)


# By anchor suit and action: the action with its suit XORed with the anchor. Its own inverse.
# Unsigned indexes spare compiled code the test for negative ones.
RELATIVE_ACTIONS = np.fromfunction(np.vectorize(_renamed), (SUITS, ACTIONS), dtype=np.int64).astype(
    np.uint8
)


def is_relative(suits: Suits) -> bool:
    one_of("suits", suits, ("absolute", "relative"))
    return suits == "relative"


@inlined
def anchor_suit(view: ViewRecord, relative: bool) -> int:
    """The suit that is renamed to clubs."""
    if not relative:
        return 0
    return printed_suit(view.upcard) if view.trump == NONE else view.trump


@inlined
def relative_seat(view: ViewRecord, seat: int) -> int:
    """A seat counted clockwise from the observer's."""
    return (seat - view.seat) % SEATS


@inlined
def encode_multi_hot(row: Array, actions: int, names: Array) -> None:
    """Set the entry `names[action]` for each of a set of actions or cards."""
    while actions:
        row[names[lowest(actions)]] = 1
        actions = without_lowest(actions)


@inlined
def encode_thermometer(row: Array, count: int) -> None:
    limit = np.int8(max(0, min(count, len(row))))  # in bytes, the loop is one vector operation
    for position in range(len(row)):
        row[position] = np.int8(position) < limit


@jitable
def encode_rules(view: ViewRecord, out: Any) -> None:
    out.stick_the_dealer = view.rules.stick_the_dealer
    out.makers_lose = view.rules.makers_lose
    out.dealer_may_take_over = view.rules.dealer_may_take_over
    out.defend_alone = view.rules.defend_alone
    out.canadian_loner = view.rules.canadian_loner
    out.lead_left_of_loner = view.rules.lead_left_of_loner


@inlined
def encode(view: ViewRecord, relative: bool, out: Any, mask: Array) -> None:
    """Fill an OBSERVATION record and an action mask, both of which start as zeros."""
    anchor = anchor_suit(view, relative)
    names = RELATIVE_ACTIONS[anchor]
    encode_multi_hot(mask, view.legal, names)
    encode_multi_hot(out.hand, view.hand, names)
    if view.discard != NONE:
        out.discard[names[view.discard]] = 1
    out.upcard[names[view.upcard]] = 1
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
        other, ruled_out = relative_seat(view, seat), view.ruled_out[seat]
        out.sitting_out[other] = has(view.sitting_out, seat)
        for suit in range(SUITS):
            out.voids[other, suit] = has(ruled_out, card_of(suit ^ anchor, NINE))
    for side in range(TEAMS):
        team = team_of(view.seat + side)
        encode_thermometer(out.tricks_won[side], view.tricks_won[team])
        encode_thermometer(out.points_needed[side], points_needed(view, team))
    encode_thermometer(out.lone_march_points, view.rules.lone_march_points)
    encode_rules(view, out)
    _encode_history(view, names, out)


@inlined
def _encode_history(view: ViewRecord, names: Array, out: Any) -> None:
    observer, moves = view.seat, view.moves  # read once: a store to `out` might alias them
    for move in range(moves):
        seat, action = (view.move_seat[move] - observer) % SEATS, view.move_action[move]
        if view.move_phase[move] == PLAY:
            card, trick = names[np.uint8(action)], np.uint8(view.move_trick[move])
            out.played_by[seat, card] = out.played_in[trick, card] = 1
        elif view.move_phase[move] == BID:
            out.bids[move // SEATS, seat, int(action >= CALL) + int(action >= ALONE)] = 1
    if view.trick_size:
        open_trick = out.played_in[tricks_played(view)]
        for card in range(CARDS):
            out.trick[card] = open_trick[card]


@entry_point
def _encode_views(views: Array, relative: bool, observations: Array, masks: Array) -> None:
    for row, view in enumerate(views):
        encode(view, relative, observations[row], masks[row])


def encode_views(views: Array, relative: bool) -> tuple[Array, Array]:
    """Observations `[views, OBSERVATION_SIZE]` and masks `[views, ACTIONS]`, both int8."""
    observations = np.zeros(len(views), OBSERVATION)
    masks = np.zeros((len(views), ACTIONS), np.int8)
    _encode_views(views, relative, observations, masks)
    return as_vectors(observations), masks


@entry_point
def rename_actions(views: Array, relative: bool, actions: Array) -> Array:
    """Actions in relative suits as absolute ones, or back. Ids out of range stay as they are."""
    renamed = actions.copy()
    for row, view in enumerate(views):
        if 0 <= actions[row] < ACTIONS:
            renamed[row] = RELATIVE_ACTIONS[anchor_suit(view, relative), actions[row]]
    return renamed


def as_vectors(records: Array) -> Array:
    """Records of int8 segments as flat rows, without a copy."""
    return np.ndarray((len(records), records.itemsize), np.int8, records)


def decode(observation: Array) -> dict[str, Array]:
    """An observation's segments by name, each in its shape. Leading batch axes are kept."""
    vector = np.ascontiguousarray(observation, np.int8)
    if vector.shape[-1] != OBSERVATION_SIZE:
        raise EuchreError(f"an observation has {OBSERVATION_SIZE} entries, not {vector.shape[-1]}")
    record = vector.view(OBSERVATION)[..., 0]
    return {segment.name: record[segment.name] for segment in SEGMENTS}
