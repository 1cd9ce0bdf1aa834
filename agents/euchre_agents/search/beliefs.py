"""Beliefs: the posterior over worlds, given one seat's view and a model of each player.

A world is a deal of the hidden cards. It combines one hand from each seat, such that no two share
a card, and its likelihood is the product of those hands' likelihoods (see `holdings.py`). If the
combinations are few, they are enumerated with exact weights. Otherwise worlds are drawn by
rejection sampling.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from euchre_agents.search.holdings import Holdings, hand_at, infer_holdings
from euchre_agents.search.opponent_model import OpponentModel
from euchre_agents.search.sampler import blank_world, restore_deck, sample_states
from euchre_agents.search.subsampling import priority_sample
from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads
from euchre_env.core import engine
from euchre_env.core.rng import KEY_BITS, fold_in, uniform
from euchre_env.core.state import SEATS, STATE, Array

_MOST_ENUMERATED = 300_000  # combinations of the seats' hands
_ATTEMPTS_PER_WORLD = 20_000
# Rejection sampling first resamples each seat's hands into an array of equally likely slots. The
# arrays are small enough that one random number has the bits to index all four.
_SLOT_BITS = KEY_BITS // SEATS
_SLOTS = 1 << _SLOT_BITS


class Belief(NamedTuple):
    """Weighted worlds in a random order, so that any prefix of them is a fair sample.

    The sampling variance of a weighted mean over them is `variance_weights @ deviations**2`,
    where `deviations` are the worlds' values minus that mean.
    """

    states: Array  # STATE [worlds]
    weights: Array  # [worlds], adding up to 1
    variance_weights: Array  # [worlds]: zeros if no possible world was left out


def infer_belief(
    views: Array,
    models: Sequence[OpponentModel],
    most_worlds: int,
    most_hands: int,
    seed: int,
    threads: int = 1,
) -> Belief:
    """The belief of the seat whose view is the first of `views`.

    `models` has one model for each seat. For each move, it is evaluated on at most `most_hands` of
    that seat's possible hands.
    """
    random = np.random.default_rng(seed)
    *seat_seeds, key = random.integers(1 << (KEY_BITS - 1), size=SEATS + 1).tolist()

    def infer_seat(seat: int) -> Holdings:
        return infer_holdings(views, seat, models[seat], most_hands, seat_seeds[seat])

    holdings = list(map_in_threads(infer_seat, range(SEATS), threads))
    dealt = tuple(seat.dealt for seat in holdings)
    hand_weights = tuple(seat.weights for seat in holdings)

    # `worlds[world, seat]` is an index into that seat's holdings. The finite population correction
    # is 1 minus a world's chance of being kept, and scales its share of the sampling variance.
    if prod(map(len, dealt)) <= _MOST_ENUMERATED:
        worlds, weights = _enumerate_worlds(dealt, hand_weights)
        rows, importance = priority_sample(weights, most_worlds, random)
        order = random.permutation(len(rows))
        worlds = worlds[rows[order]]
        weights = weights[rows[order]] * importance[order]
        population_correction = 1 - 1 / importance[order]
    else:
        worlds = _sample_worlds(dealt, hand_weights, most_worlds, key)
        weights = np.ones(len(worlds))
        population_correction = np.ones(len(worlds))
    if not len(worlds):
        # Every combination that was tried holds some card twice, so fall back on the uniform prior.
        weights = np.full(most_worlds, 1 / most_worlds)
        return Belief(sample_states(views, most_worlds, key), weights, weights**2)

    weights = weights / weights.sum()
    # Subsampling the hands adds variance too. Each of the three other seats is taken to cause a
    # third of the variance between worlds.
    hands_factor = sum(seat.variance_factor for seat in holdings)
    variance_weights = weights**2 * population_correction + weights * hands_factor / (SEATS - 1)

    states = np.empty(len(worlds), STATE)
    dealers_discards = holdings[views["dealer"][0]].discards
    _build_states(views, dealt, dealers_discards, worlds, key, states)
    return Belief(states, weights, variance_weights)


@entry_point
def _enumerate_worlds(
    dealt: tuple[Array, ...], hand_weights: tuple[Array, ...]
) -> tuple[Array, Array]:
    """Every combination of hands that share no card, as `[worlds, SEATS]` rows, and its weight.

    It adds one seat at a time to the partial worlds of the seats before it.
    """
    worlds = np.zeros((1, SEATS), np.int32)
    weights = np.ones(1)
    used_cards = np.zeros(1, np.int64)
    for seat in range(SEATS):
        capacity = len(worlds) * len(dealt[seat])
        next_worlds = np.empty((capacity, SEATS), np.int32)
        next_weights = np.empty(capacity)
        next_used_cards = np.empty(capacity, np.int64)
        count = 0
        for world, cards in enumerate(used_cards):
            for row, hand in enumerate(dealt[seat]):
                if not cards & hand:
                    for earlier_seat in range(seat):
                        next_worlds[count, earlier_seat] = worlds[world, earlier_seat]
                    next_worlds[count, seat] = row
                    next_weights[count] = weights[world] * hand_weights[seat][row]
                    next_used_cards[count] = cards | hand
                    count += 1
        worlds = next_worlds[:count]
        weights = next_weights[:count]
        used_cards = next_used_cards[:count]
    return worlds, weights


@entry_point
def _sample_worlds(
    dealt: tuple[Array, ...], hand_weights: tuple[Array, ...], most_worlds: int, key: int
) -> Array:
    """Draw each seat's hand by its weight, and reject the draw if two hands share a card.

    Returns `[worlds, SEATS]` rows, which are fewer than `most_worlds` if the attempts run out.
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

    worlds = np.empty((most_worlds, SEATS), np.int32)
    count = 0
    for attempt in range(most_worlds * _ATTEMPTS_PER_WORLD):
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
                worlds[count, seat] = slot_rows[seat, slot]
            count += 1
            if count == most_worlds:
                break
    return worlds[:count]


@entry_point
def _build_states(
    views: Array, dealt: tuple[Array, ...], discards: Array, worlds: Array, key: int, states: Array
) -> None:
    """Fill `states` with the view's position in each of `worlds`."""
    view = views[0]
    states_key = fold_in(key, -1 - SEATS)  # `_sample_worlds` uses the counters from -SEATS up.
    for world, state in enumerate(states):
        blank_world(view, fold_in(states_key, world), state)
        state.discard = discards[worlds[world, view.dealer]]
        for seat in range(SEATS):
            state.hands[seat] = hand_at(view, seat, dealt[seat][worlds[world, seat]], state.discard)
        engine.update_current_view(state)
        restore_deck(state)
