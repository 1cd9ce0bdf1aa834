"""Combining the seats' possible hands into deals, and building their worlds.

A deal has one hand from each seat, such that no two share a card. Its weight is the product of
those hands' weights. If the combinations are few, they are enumerated with exact weights. Otherwise
deals are drawn by rejection sampling.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from euchre_agents.search.holdings import Holdings, hand_at
from euchre_agents.search.position import Position
from euchre_agents.search.subsampling import priority_sample
from euchre_env._support.jit import entry_point
from euchre_env.core import engine
from euchre_env.core.record_arrays import StateArray, ViewArray, empty_states
from euchre_env.core.rng import KEY_BITS, MAX_SEED, fold_in, uniform
from euchre_env.core.state import SEATS, Array
from euchre_env.sampling import blank_world, restore_deck

_MOST_ENUMERATED = 300_000  # combinations of the seats' hands
_ATTEMPTS_PER_DEAL = 5000
# Rejection sampling first resamples each seat's hands into an array of equally likely slots. The
# arrays are small enough that one random number has the bits to index all four.
_SLOT_BITS = KEY_BITS // SEATS
_SLOTS = 1 << _SLOT_BITS


class Deals(NamedTuple):
    """A weighted sample of the ways to combine the seats' holdings."""

    rows: Array  # [deals, SEATS]: an index into each seat's holdings
    weights: Array  # [deals]
    inclusion: Array  # [deals]: its inclusion probability, taken as 0 if drawn with replacement


def combine_holdings(
    holdings: Sequence[Holdings], count: int, random: np.random.Generator
) -> Deals:
    """At most `count` deals. There are none if no hands were found that fit together."""
    dealt = tuple(seat.dealt for seat in holdings)
    hand_weights = tuple(seat.weights for seat in holdings)
    if prod(map(len, dealt)) > _MOST_ENUMERATED:
        rows = _sample_deals(dealt, hand_weights, count, random.integers(MAX_SEED))
        return Deals(rows, weights=np.ones(len(rows)), inclusion=np.zeros(len(rows)))
    rows, weights = _enumerate_deals(dealt, hand_weights)
    kept, importance = priority_sample(weights, count, random)
    return Deals(rows[kept], weights[kept] * importance, 1 / importance)


def build_states(
    position: Position, holdings: Sequence[Holdings], rows: Array, key: int
) -> StateArray:
    """The worlds of `position`, one for each deal in `rows`.

    `key` decides the agents' random bits in them.
    """
    states = empty_states(len(rows))
    dealt = tuple(seat.dealt for seat in holdings)
    dealers_discards = holdings[position.dealer].discards
    _fill_states(position.record, dealt, dealers_discards, rows, key, states)
    return states


@entry_point
def _enumerate_deals(
    dealt: tuple[Array, ...], hand_weights: tuple[Array, ...]
) -> tuple[Array, Array]:
    """Every combination of hands that share no card, as `[deals, SEATS]` rows, and its weight.

    It adds one seat at a time to the partial deals of the seats before it.
    """
    deals = np.zeros((1, SEATS), np.int32)
    weights = np.ones(1)
    used_cards = np.zeros(1, np.int64)
    for seat in range(SEATS):
        capacity = len(deals) * len(dealt[seat])
        next_deals = np.empty((capacity, SEATS), np.int32)
        next_weights = np.empty(capacity)
        next_used_cards = np.empty(capacity, np.int64)
        count = 0
        for deal, cards in enumerate(used_cards):
            for row, hand in enumerate(dealt[seat]):
                if not cards & hand:
                    for earlier_seat in range(seat):
                        next_deals[count, earlier_seat] = deals[deal, earlier_seat]
                    next_deals[count, seat] = row
                    next_weights[count] = weights[deal] * hand_weights[seat][row]
                    next_used_cards[count] = cards | hand
                    count += 1
        deals = next_deals[:count]
        weights = next_weights[:count]
        used_cards = next_used_cards[:count]
    return deals, weights


@entry_point
def _sample_deals(
    dealt: tuple[Array, ...], hand_weights: tuple[Array, ...], most_deals: int, key: int
) -> Array:
    """Draw each seat's hand by its weight, and reject the draw if two hands share a card.

    Returns `[deals, SEATS]` rows, which are fewer than `most_deals` if the attempts run out.
    """
    # Systematic resampling gives each hand a number of slots in proportion to its weight.
    slot_rows = np.empty((SEATS, _SLOTS), np.int32)
    slot_hands = np.empty((SEATS, _SLOTS), np.int32)
    for seat in range(SEATS):
        spacing = hand_weights[seat].sum() / _SLOTS
        row = 0
        # The cumulative weight up to and including `row`, minus the position of the next slot.
        remaining = hand_weights[seat][0] - spacing * uniform(key, -1 - seat)
        for slot in range(_SLOTS):
            while remaining < 0 and row + 1 < len(dealt[seat]):
                row += 1
                remaining += hand_weights[seat][row]
            slot_rows[seat, slot] = row
            slot_hands[seat, slot] = dealt[seat][row]
            remaining -= spacing

    deals = np.empty((most_deals, SEATS), np.int32)
    count = 0
    for attempt in range(most_deals * _ATTEMPTS_PER_DEAL):
        draw = fold_in(key, attempt)
        used_cards = 0
        shared_cards = 0
        for seat in range(SEATS):
            slot = (draw >> (_SLOT_BITS * seat)) & (_SLOTS - 1)
            hand = slot_hands[seat, slot]
            shared_cards |= used_cards & hand
            used_cards |= hand
        if not shared_cards:
            for seat in range(SEATS):
                slot = (draw >> (_SLOT_BITS * seat)) & (_SLOTS - 1)
                deals[count, seat] = slot_rows[seat, slot]
            count += 1
            if count == most_deals:
                break
    return deals[:count]


@entry_point
def _fill_states(
    record: ViewArray,
    dealt: tuple[Array, ...],
    discards: Array,
    deals: Array,
    key: int,
    states: StateArray,
) -> None:
    """Fill `states` with the position's world for each of `deals`."""
    view = record[0]
    for deal, state in enumerate(states):
        blank_world(view, fold_in(key, deal), state)
        state.discard = discards[deals[deal, view.dealer]]
        for seat in range(SEATS):
            state.hands[seat] = hand_at(view, seat, dealt[seat][deals[deal, seat]], state.discard)
        engine.update_current_view(state)
        restore_deck(state)
