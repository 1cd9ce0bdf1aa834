"""Drawing a world, which is a deal of the hidden cards, uniformly among those that fit a view.

The worlds are counted exactly and then drawn by number, so nothing is ever rejected.
"""

from typing import NamedTuple

import numpy as np

from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import entry_point, jitable
from euchre_env.core import engine
from euchre_env.core.card_queries import unseen_cards
from euchre_env.core.cards import CARDS, DECK
from euchre_env.core.rng import checked_seed, fold_in
from euchre_env.core.state import (
    DISCARD,
    HAND_SIZE,
    NONE,
    PICKED_UP,
    PLAY,
    SEATS,
    STATE,
    UPCARD_POSITION,
    Array,
    State,
    ViewRecord,
)
from euchre_env.errors import EuchreError, whole_number
from euchre_env.table import Table
from euchre_env.view import View, Views

MAX_SAMPLES = 1_000_000
_DISCARD_PILE, _PLACES = SEATS, SEATS + 1  # a card that goes to no place stays in the kitty


class WorldCounts(NamedTuple):
    """The room left in all places is one number, with a digit for each place."""

    cards: Array  # the hidden cards
    accepts: Array  # by place: the set of cards that may go there
    room: Array  # by place: how many go there
    digit: Array  # by place: the value of its digit
    ways: Array  # by (next card, room left): the ways to place the rest


def sample_tables(view: View, count: int, seed: int = 0) -> list[Table]:
    """Tables at the view's position, with the cards that its seat cannot see dealt at random."""
    states = sample_states(Views.of([view]).records, count, seed)
    return [Table.from_state(state) for state in states]


def sample_states(views: Array, count: int, seed: int) -> Array:
    """`sample_tables` on records: for the first of `views`, `count` STATE records."""
    states = np.zeros(whole_number("count", count, 1, MAX_SAMPLES), STATE)
    if not _sample(views, checked_seed(seed), states):
        raise EuchreError("no deal agrees with this view: some seat has failed to follow suit")
    return states


@jitable
def count_worlds(view: ViewRecord) -> WorldCounts:
    hidden = unseen_cards(view)
    accepts, room = np.full(_PLACES, DECK), np.zeros(_PLACES, np.int64)
    for seat in range(SEATS):
        if seat != view.seat:
            accepts[seat] &= ~view.ruled_out[seat] & ~(bit(view.upcard) * (seat != view.dealer))
            room[seat] = engine.cards_held(view, seat)
    discarded = view.upcard_fate == PICKED_UP and view.phase != DISCARD
    room[_DISCARD_PILE] = discarded and view.discard == NONE

    digit, rooms = np.empty(_PLACES, np.int64), 1
    for place in range(_PLACES):
        digit[place], rooms = rooms, rooms * (room[place] + 1)
    cards = np.empty(size(hidden), np.int64)
    for index in range(len(cards)):
        cards[index], hidden = lowest(hidden), without_lowest(hidden)

    ways = np.zeros((len(cards) + 1, rooms), np.int64)
    ways[len(cards), 0] = 1
    counts = WorldCounts(cards, accepts, room, digit, ways)
    for left in range(rooms):
        open_places = _open_places(counts, left)
        for index in range(len(cards) - 1, -1, -1):
            ways[index, left] = ways[index + 1, left] * (cards[index] != view.upcard)
            for place in range(_PLACES):
                if has(open_places, place) and has(accepts[place], cards[index]):
                    ways[index, left] += ways[index + 1, left - digit[place]]
    return counts


@jitable
def _open_places(counts: WorldCounts, left: int) -> int:
    places = 0
    for place in range(_PLACES):
        places |= bit(place) * (left // counts.digit[place] % (counts.room[place] + 1) > 0)
    return places


@jitable
def total_worlds(counts: WorldCounts) -> int:
    return counts.ways[0, -1]  # type: ignore[no-any-return]


@jitable
def blank_world(view: ViewRecord, key: int, state: State) -> None:
    """The position of `view` with no hidden card placed, and later deals and coins from `key`."""
    state.current = view
    state.deal_key, state.policy_key, state.hand_number = fold_in(key, 0), fold_in(key, 1), 0
    state.discard = view.discard
    for seat in range(SEATS):
        state.hands[seat] = view.hand if seat == view.seat else 0


@jitable
def deal_hidden_cards(view: ViewRecord, counts: WorldCounts, key: int, state: State) -> None:
    """Make `state` the position of `view`, in the world that the random number `key` picks."""
    blank_world(view, key, state)
    number, left = key % total_worlds(counts), counts.ways.shape[1] - 1
    for index, card in enumerate(counts.cards):
        open_places = _open_places(counts, left)
        for place in range(_PLACES):
            if has(open_places, place) and has(counts.accepts[place], card):
                ways = counts.ways[index + 1, left - counts.digit[place]]
                if number < ways:
                    left -= counts.digit[place]
                    if place == _DISCARD_PILE:
                        state.discard = card
                    else:
                        state.hands[place] |= bit(card)
                    break
                number -= ways
    engine.update_current_view(state)


@jitable
def restore_deck(state: State) -> None:
    """Work out from the position how the cards were dealt."""
    view, kitty = state.current, DECK & ~bit(state.current.upcard)
    for seat in range(SEATS):
        dealt = int(state.hands[seat])
        for move in range(view.moves):
            if view.move_phase[move] == PLAY and view.move_seat[move] == seat:
                dealt |= bit(view.move_action[move])
        if seat == view.dealer and state.discard != NONE:
            dealt |= bit(state.discard)
        dealt &= ~bit(view.upcard)
        kitty &= ~dealt
        for position in range(HAND_SIZE * seat, HAND_SIZE * (seat + 1)):
            state.deck[position], dealt = lowest(dealt), without_lowest(dealt)
    state.deck[UPCARD_POSITION] = view.upcard
    for position in range(UPCARD_POSITION + 1, CARDS):
        state.deck[position], kitty = lowest(kitty), without_lowest(kitty)


@entry_point
def _sample(views: Array, seed: int, states: Array) -> bool:
    counts = count_worlds(views[0])
    if not total_worlds(counts):
        return False
    for sample in range(len(states)):
        deal_hidden_cards(views[0], counts, fold_in(seed, sample), states[sample])
        restore_deck(states[sample])
    return True
