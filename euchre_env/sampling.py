"""Sampling worlds uniformly. A world is a view completed by a deal that fits it.

Dynamic programming counts the worlds exactly, and a random number below that count is decoded into
its world (unranking). Unlike rejection sampling, this is no slower when few worlds fit.

Each hidden card goes to a pile: another seat's hand, or the dealer's discard. A card that goes to
no pile stays in the kitty, which holds the cards that were never dealt.
"""

from typing import NamedTuple

import numpy as np

from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import entry_point, jitable
from euchre_env.core import engine
from euchre_env.core.card_queries import unseen_cards
from euchre_env.core.cards import CARDS, DECK
from euchre_env.core.record_arrays import StateArray, ViewArray, blank_states
from euchre_env.core.rng import checked_seed, fold_in
from euchre_env.core.state import (
    DISCARD,
    HAND_SIZE,
    NONE,
    PICKED_UP,
    PLAY,
    SEATS,
    UPCARD_POSITION,
    Array,
    State,
    ViewRecord,
)
from euchre_env.errors import EuchreError, whole_number
from euchre_env.table import Table
from euchre_env.view import View, Views

MAX_SAMPLES = 1_000_000
_DISCARD_PILE = SEATS  # Piles 0 to 3 are the seats' hands.
_PILES = SEATS + 1


class WorldCounts(NamedTuple):
    """The counts of the dynamic programme for one view.

    Its `vacancies` index says how many more cards each pile takes. It is a mixed-radix number with
    a digit for each pile, so giving a pile a card subtracts that pile's stride.
    """

    cards: Array  # `[hidden cards]`: their ids, in the order in which they are placed
    allowed: Array  # `[piles]`: the set of cards that may go to each
    capacities: Array  # `[piles]`: how many hidden cards each takes
    strides: Array  # `[piles]`: the value of each one's digit
    ways: Array  # `[index, vacancies]`: the number of ways to fill those from `cards[index:]`


def sample_tables(view: View, count: int, seed: int = 0) -> list[Table]:
    """`count` tables at the view's position, with the cards that its seat cannot see dealt anew.

    Every deal that fits the view is equally likely, however well it explains the others' moves.
    """
    states = sample_states(Views.of([view]).records, count, seed)
    return [Table.from_state(state) for state in states]


def sample_states(record: ViewArray, count: int, seed: int) -> StateArray:
    """`[count]` worlds, sampled uniformly among those that fit the one view in `record`."""
    count = whole_number("count", count, 1, MAX_SAMPLES)
    states = blank_states(count)
    if not _sample(record, checked_seed(seed), states):
        raise EuchreError("no deal agrees with this view: some seat has failed to follow suit")
    return states


@entry_point
def _sample(record: ViewArray, seed: int, states: StateArray) -> bool:
    """Fill `states` with worlds of the view in `record`, or return False if it has none."""
    counts = _count_worlds(record[0])
    if not _total_worlds(counts):
        return False
    for sample in range(len(states)):
        _deal_hidden_cards(record[0], counts, fold_in(seed, sample), states[sample])
        restore_deck(states[sample])
    return True


@jitable
def _describe_piles(view: ViewRecord) -> tuple[Array, Array]:
    """The `allowed` cards and the `capacities` of `WorldCounts`."""
    allowed = np.full(_PILES, DECK)
    capacities = np.zeros(_PILES, np.int64)
    for seat in range(SEATS):
        if seat == view.seat:
            continue
        allowed[seat] &= ~view.ruled_out[seat]
        if seat != view.dealer:
            allowed[seat] &= ~bit(view.upcard)
        capacities[seat] = engine.cards_held(view, seat)
    dealer_has_discarded = view.upcard_fate == PICKED_UP and view.phase != DISCARD
    if dealer_has_discarded and view.discard == NONE:
        capacities[_DISCARD_PILE] = 1
    return allowed, capacities


@jitable
def _count_worlds(view: ViewRecord) -> WorldCounts:
    hidden = unseen_cards(view)
    cards = np.empty(size(hidden), np.int64)
    for index in range(len(cards)):
        cards[index] = lowest(hidden)
        hidden = without_lowest(hidden)

    allowed, capacities = _describe_piles(view)
    strides = np.empty(_PILES, np.int64)
    combinations = 1
    for pile in range(_PILES):
        strides[pile] = combinations
        combinations *= capacities[pile] + 1

    ways = np.zeros((len(cards) + 1, combinations), np.int64)
    ways[len(cards), 0] = 1  # Once the cards have run out, every pile must be full.
    counts = WorldCounts(cards, allowed, capacities, strides, ways)
    for vacancies in range(combinations):
        open_piles = _open_piles(counts, vacancies)
        for index in range(len(cards) - 1, -1, -1):
            # The upcard is hidden only after the dealer has picked it up, so it needs a pile.
            may_stay_in_kitty = cards[index] != view.upcard
            ways[index, vacancies] = ways[index + 1, vacancies] if may_stay_in_kitty else 0
            for pile in range(_PILES):
                if has(open_piles, pile) and has(allowed[pile], cards[index]):
                    ways[index, vacancies] += ways[index + 1, vacancies - strides[pile]]
    return counts


@jitable
def _open_piles(counts: WorldCounts, vacancies: int) -> int:
    """The set of piles that still take a card."""
    piles = 0
    for pile in range(_PILES):
        digit = vacancies // counts.strides[pile] % (counts.capacities[pile] + 1)
        piles |= bit(pile) if digit > 0 else 0
    return piles


@jitable
def _total_worlds(counts: WorldCounts) -> int:
    return counts.ways[0, -1]  # type: ignore[no-any-return]


@jitable
def _deal_hidden_cards(view: ViewRecord, counts: WorldCounts, key: int, state: State) -> None:
    """Make `state` the position of `view`, in the world that the random number `key` picks.

    The worlds are numbered by the first card's pile, then the second's, and so on. The kitty comes
    after all the piles.
    """
    blank_world(view, key, state)
    world_number = key % _total_worlds(counts)
    vacancies = counts.ways.shape[1] - 1  # The largest index has every pile empty.
    for index, card in enumerate(counts.cards):
        open_piles = _open_piles(counts, vacancies)
        for pile in range(_PILES):
            if not (has(open_piles, pile) and has(counts.allowed[pile], card)):
                continue
            worlds_with_card_here = counts.ways[index + 1, vacancies - counts.strides[pile]]
            if world_number < worlds_with_card_here:
                vacancies -= counts.strides[pile]
                if pile == _DISCARD_PILE:
                    state.discard = card
                else:
                    state.hands[pile] |= bit(card)
                break
            world_number -= worlds_with_card_here
    engine.update_current_view(state)


@jitable
def blank_world(view: ViewRecord, key: int, state: State) -> None:
    """Make `state` the position of `view`, with none of the hidden cards placed.

    `key` decides the table's later deals and its agents' random bits.
    """
    state.current = view
    state.deal_key = fold_in(key, 0)
    state.policy_key = fold_in(key, 1)
    state.hand_number = 0
    state.discard = view.discard
    for seat in range(SEATS):
        state.hands[seat] = view.hand if seat == view.seat else 0


@jitable
def restore_deck(state: State) -> None:
    """Fill in `state.deck`, the cards as they were dealt, from the hands and the moves so far."""
    view = state.current
    kitty = DECK & ~bit(view.upcard)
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
            state.deck[position] = lowest(dealt)
            dealt = without_lowest(dealt)
    state.deck[UPCARD_POSITION] = view.upcard
    for position in range(UPCARD_POSITION + 1, CARDS):
        state.deck[position] = lowest(kitty)
        kitty = without_lowest(kitty)
