"""Beliefs: worlds, weighted by how well they explain the bids and plays so far."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from euchre_agents.search.holdings import Holdings, hand_at, holdings_of, thinned
from euchre_agents.search.opponent_model import OpponentModel
from euchre_agents.search.sampler import blank_world, restore_deck, sample_states
from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads
from euchre_env.core import engine
from euchre_env.core.rng import KEY_BITS, fold_in, uniform
from euchre_env.core.state import SEATS, STATE, Array

_MOST_ENUMERATED = 300_000  # combinations of the seats' hands
_TRIES_PER_WORLD = 20_000
_TICKET_BITS = KEY_BITS // SEATS  # one random number draws a hand for every seat
_TICKETS = 1 << _TICKET_BITS


class Belief(NamedTuple):
    """Some worlds in a random order. The variance of a mean is `noise @ deviations**2`."""

    states: Array  # STATE [worlds]
    weights: Array  # [worlds], adding up to 1
    noise: Array  # [worlds]: zeros if no world is left out


def believe(
    views: Array,
    habits: Sequence[OpponentModel],
    worlds: int,
    hands: int,
    seed: int,
    threads: int = 1,
) -> Belief:
    """At most `worlds` for the first of `views`. Each seat's `habits` weigh some of its `hands`."""
    random = np.random.default_rng(seed)
    *seeds, key = random.integers(1 << (KEY_BITS - 1), size=SEATS + 1).tolist()

    def weigh(seat: int) -> Holdings:
        return holdings_of(views, seat, habits[seat], hands, seeds[seat])

    seats = list(map_in_threads(weigh, range(SEATS), threads))
    dealt, discards, chances, _ = zip(*seats, strict=True)
    if prod(map(len, dealt)) <= _MOST_ENUMERATED:
        picks, weights = _every_world(dealt, chances)
        rows, boosts = thinned(weights, worlds, random)
        order = random.permutation(len(rows))
        rows, boosts = rows[order], boosts[order]
        picks, weights, left_out = picks[rows], weights[rows] * boosts, 1 - 1 / boosts
    else:
        picks = _draw_worlds(dealt, chances, worlds, key)
        weights = left_out = np.ones(len(picks))
    if not len(picks):  # the likely hands all clash, so the moves tell nothing that we can use
        share = np.full(worlds, 1 / worlds)
        return Belief(sample_states(views, worlds, key), share, share**2)
    weights = weights / weights.sum()
    # Each of the three other seats is taken to cause a third of what varies between worlds.
    noise = weights**2 * left_out + weights * sum(seat.noise for seat in seats) / (SEATS - 1)
    states = np.empty(len(picks), STATE)
    _lay_out(views, dealt, discards[views["dealer"][0]], picks, key, states)
    return Belief(states, weights, noise)


@entry_point
def _every_world(dealt: tuple[Array, ...], chances: tuple[Array, ...]) -> tuple[Array, Array]:
    """`[worlds, SEATS]` rows of hands that share no card, and their weights."""
    picks, weights, taken = np.zeros((1, SEATS), np.int32), np.ones(1), np.zeros(1, np.int64)
    for seat in range(SEATS):
        room, count = len(picks) * len(dealt[seat]), 0
        earlier, earlier_weights, earlier_taken = picks, weights, taken
        picks, weights = np.empty((room, SEATS), np.int32), np.empty(room)
        taken = np.empty(room, np.int64)
        for start, cards in enumerate(earlier_taken):
            for row, hand in enumerate(dealt[seat]):
                if not cards & hand:
                    for other in range(seat):
                        picks[count, other] = earlier[start, other]
                    picks[count, seat], taken[count] = row, cards | hand
                    weights[count] = earlier_weights[start] * chances[seat][row]
                    count += 1
        picks, weights, taken = picks[:count], weights[:count], taken[:count]
    return picks, weights


@entry_point
def _draw_worlds(
    dealt: tuple[Array, ...], chances: tuple[Array, ...], worlds: int, key: int
) -> Array:
    """Draw a hand for each seat by its own weights, again and again until they share no card."""
    owners, cards = np.empty((SEATS, _TICKETS), np.int32), np.empty((SEATS, _TICKETS), np.int32)
    for seat in range(SEATS):
        price, row = chances[seat].sum() / _TICKETS, 0
        credit = chances[seat][0] - price * uniform(key, -1 - seat)
        for ticket in range(_TICKETS):
            while credit < 0 and row + 1 < len(dealt[seat]):
                row += 1
                credit += chances[seat][row]
            owners[seat, ticket], cards[seat, ticket], credit = (
                row,
                dealt[seat][row],
                credit - price,
            )
    picks, count = np.empty((worlds, SEATS), np.int32), 0
    for attempt in range(worlds * _TRIES_PER_WORLD):
        tickets, taken, shared = fold_in(key, attempt), 0, 0
        for seat in range(SEATS):
            hand = cards[seat, (tickets >> (_TICKET_BITS * seat)) & (_TICKETS - 1)]
            taken, shared = taken | hand, shared | (taken & hand)
        if not shared:
            for seat in range(SEATS):
                picks[count, seat] = owners[
                    seat, (tickets >> (_TICKET_BITS * seat)) & (_TICKETS - 1)
                ]
            count += 1
            if count == worlds:
                break
    return picks[:count]


@entry_point
def _lay_out(
    views: Array, dealt: tuple[Array, ...], discards: Array, picks: Array, key: int, states: Array
) -> None:
    view = views[0]
    for world, state in enumerate(states):
        blank_world(view, fold_in(fold_in(key, -1 - SEATS), world), state)
        state.discard = discards[picks[world, view.dealer]]
        for seat in range(SEATS):
            state.hands[seat] = hand_at(view, seat, dealt[seat][picks[world, seat]], state.discard)
        engine.update_current_view(state)
        restore_deck(state)
