"""Beliefs: worlds drawn by how well they explain the bids and plays so far."""

import numpy as np

from euchre_agents.network.agent import NetworkAgent
from euchre_agents.search.sampler import sample_states
from euchre_env._support.bits import bit, without_lowest
from euchre_env._support.jit import entry_point
from euchre_env.core import engine
from euchre_env.core.cards import CARDS
from euchre_env.core.state import DISCARD, NONE, PICKED_UP, PLAY, SEATS, VIEW, Array
from euchre_env.view import Views

# The others are taken to play as the network does, give or take this many points, and now and
# then to do anything at all.
TEMPERATURE = 0.06
SLIP = 0.01
_KEPT_PER_WORLD = 4  # proposals that are worth weighing further, for each world wanted


def likely_worlds(
    network: NetworkAgent, views: Array, worlds: int, proposals: int, seed: int
) -> tuple[Array, Array]:
    """At most `worlds` STATE records for the first of `views`, and weights that add up to 1.

    `proposals` worlds are drawn uniformly and weighed one seat at a time, the most telling seat
    first, so that hopeless ones are dropped before the network has spent much on them.
    """
    view, random = views[0], np.random.default_rng(seed)
    states = sample_states(views, proposals, seed)
    kept, weights = np.arange(proposals), np.ones(proposals)
    own_discard_unknown = view.upcard_fate == PICKED_UP and view.seat == view.dealer
    own_discard_unknown &= view.discard == NONE and view.phase != DISCARD
    for seat in sorted(range(SEATS), key=lambda seat: (seat != view.maker, seat != view.dealer)):
        if seat != view.seat or own_discard_unknown:
            discards = states["discard"][kept] * (seat == view.dealer)
            weights = weights * _likelihood(
                network, views, seat, states["hands"][kept, seat], discards
            )
            room = max(_KEPT_PER_WORLD * worlds, len(kept) // _KEPT_PER_WORLD)
            chosen, weights = _thinned(weights, room, random)
            kept = kept[chosen]
    chosen, weights = _thinned(weights, worlds, random)
    return states.take(kept[chosen]), weights / weights.sum()


def _thinned(weights: Array, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """At most `count` rows that stand for all without bias: the heavy ones, and some others.

    This is priority sampling (Duffield, Lund and Thorup).
    """
    if len(weights) <= count:
        return np.arange(len(weights)), weights
    priority = weights / (1 - random.random(len(weights)))
    order = np.argpartition(-priority, count)
    return order[:count], np.maximum(weights[order[:count]], priority[order[count]])


def _likelihood(
    network: NetworkAgent, views: Array, seat: int, hands: Array, discards: Array
) -> Array:
    """For each of its possible `hands`, the chance that `seat` would have acted as it did."""
    holdings, which = np.unique(discards.astype(np.int64) << CARDS | hands, return_inverse=True)
    past, actions, owners = _past_choices(views, seat, holdings & bit(CARDS) - 1, holdings >> CARDS)
    if not len(past):
        return np.ones(len(hands))
    chance = network.probabilities(Views(past), TEMPERATURE)[np.arange(len(past)), actions]
    return np.exp(np.bincount(owners, np.log(chance + SLIP), len(holdings)))[which]


@entry_point
def _past_choices(
    views: Array, seat: int, hands: Array, discards: Array
) -> tuple[Array, Array, Array]:
    """Had `seat` each of these hands now: its views at its past choices, the actions that it
    took, and which hand each belongs to."""
    now, room = views[0], len(hands) * (views[0].move_seat[: views[0].moves] == seat).sum()
    past, actions, owners = np.empty(room, VIEW), np.empty(room, np.int8), np.empty(room, np.int64)
    replay, count = views[:1].copy(), 0
    then = replay[0]
    engine.open_bidding(then, now.dealer, now.upcard)
    still_held = 0
    for move in range(now.moves):
        if now.move_phase[move] == PLAY and now.move_seat[move] == seat:
            still_held |= bit(now.move_action[move])
    takes_upcard = seat == now.dealer and now.upcard_fate == PICKED_UP
    for move in range(now.moves):
        settled = then.phase == PLAY and engine.result_is_certain(then)
        for owner in range(len(hands) if then.turn == seat and not settled else 0):
            past[count] = then
            view, discard = past[count], discards[owner] if takes_upcard else NONE
            view.seat, view.hand, view.discard = seat, hands[owner] | still_held, discard
            if takes_upcard and then.phase <= DISCARD:
                view.hand |= bit(discard) if discard != NONE else 0
                view.hand &= ~(bit(now.upcard) * (then.phase < DISCARD))
                view.discard = NONE
            view.legal = engine.legal_actions(view)
            actions[count] = discard if then.phase == DISCARD else now.move_action[move]
            owners[count] = owner
            count += without_lowest(view.legal) != 0
        if then.phase == PLAY:
            still_held &= ~bit(now.move_action[move])
        engine.announce(then, now.move_action[move])
    return past[:count], actions[:count], owners[:count]
