"""What one seat may hold: every hand that fits a view, weighted by how well it explains its moves.

A seat's moves depend on its own cards alone, so the seats can be weighed apart.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from euchre_agents.search.opponent_model import OpponentModel
from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import entry_point, jitable
from euchre_env.core import engine
from euchre_env.core.card_queries import unseen_cards
from euchre_env.core.cards import CARDS
from euchre_env.core.rng import random_bits
from euchre_env.core.state import (
    DISCARD,
    HAND_SIZE,
    NONE,
    PICKED_UP,
    PLAY,
    VIEW,
    Array,
    ViewRecord,
)
from euchre_env.view import Views

_MOST_HANDS = comb(CARDS - HAND_SIZE - 1, HAND_SIZE)
_ALWAYS_KEPT, _KEPT_SHARE = 48, 1 / 32  # hands, and a share of the most that may be weighed
_NEGLIGIBLE = 0.15  # of a typical weight: below it, a few hands stand for the others


class Holdings(NamedTuple):
    """One entry for each possible hand."""

    dealt: Array  # the five cards that the seat was dealt
    discards: Array
    weights: Array
    stand_for: Array  # how many hands each stands for, where some were left out

    def thinned(self, most: int, random: np.random.Generator) -> "Holdings":
        typical = self.weights @ self.weights / self.weights.sum()
        worthwhile = np.minimum(self.weights / (_NEGLIGIBLE * typical), 1).sum()
        count = max(_ALWAYS_KEPT, int(most * _KEPT_SHARE)) + int(worthwhile)
        rows, boosts = thinned(self.weights, min(most, count), random)
        dealt, discards, weights, stand_for = (column[rows] for column in self)
        return Holdings(dealt, discards, weights * boosts, stand_for * boosts)

    @property
    def noise(self) -> float:
        """The variance that leaving hands out adds to a mean over them, per unit of their own."""
        return float((self.weights / self.weights.sum()) ** 2 @ (1 - 1 / self.stand_for))


def thinned(weights: Array, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """At most `count` rows, and the factors by which their weights stand for all without bias.

    This is priority sampling (Duffield, Lund and Thorup): the heavy rows, and some others.
    """
    if len(weights) <= count:
        return np.arange(len(weights)), np.ones(len(weights))
    priority = weights / (1 - random.random(len(weights)))
    order = np.argpartition(-priority, count)
    return order[:count], np.maximum(1, priority[order[count]] / weights[order[:count]])


def holdings_of(views: Array, seat: int, habits: OpponentModel, most: int, seed: int) -> Holdings:
    """For the first of `views`. At each of the seat's moves, at most `most` hands are weighed."""
    random, (dealt, moves) = np.random.default_rng(seed), _hands_and_moves(views, seat)
    ones = np.ones(len(dealt))
    held = Holdings(dealt, np.full(len(dealt), _known_discard(views, seat)), ones, ones)
    for move in moves.tolist():
        held = held.thinned(most, random)
        room = np.empty(len(held.dealt), VIEW)
        rows = _views_before(views, move, held.dealt, held.discards, seed, room)
        past = Views(room[: len(rows)])
        action = views["move_action"][0, move]
        if action == NONE:
            allowed = _possible_discards(views, held.dealt)
            rows, cards = allowed.nonzero()
            weights = held.weights[rows] * habits(past)[rows, cards]
            held = Holdings(held.dealt[rows], cards, weights, held.stand_for[rows])
        elif len(rows):
            chances = np.ones(len(held.weights))
            chances[rows] = habits(past)[:, action]
            held = held._replace(weights=held.weights * chances)
    return held.thinned(most, random) if len(moves) else held


def _known_discard(views: Array, seat: int) -> int:
    return int(views["discard"][0]) if seat == views["dealer"][0] else NONE


@jitable
def _played_by(view: ViewRecord, seat: int) -> int:
    cards = 0
    for move in range(view.moves):
        if view.move_phase[move] == PLAY and view.move_seat[move] == seat:
            cards |= bit(view.move_action[move])
    return cards


@jitable
def hand_at(view: ViewRecord, seat: int, dealt: int, discard: int) -> int:
    """What a seat holds at the moment of `view`, which it may not yet have discarded."""
    if seat == view.dealer and view.upcard_fate == PICKED_UP:
        dealt |= bit(view.upcard)
        if view.phase != DISCARD:
            dealt &= ~bit(discard)
    return dealt & ~view.played


@entry_point
def _hands_and_moves(views: Array, seat: int) -> tuple[Array, Array]:
    """Every hand that the seat may have been dealt, and the moves that tell them apart."""
    view = views[0]
    known, upcard = _played_by(view, seat), bit(view.upcard)
    if seat == view.seat:
        known |= view.hand | (0 if view.discard == NONE else bit(view.discard))
    discarded = seat == view.dealer and view.upcard_fate == PICKED_UP and view.phase != DISCARD
    hidden_discard = discarded and view.discard == NONE
    # Of the suits that it has failed to follow, it can have had a card only to discard it.
    room = int(hidden_discard) - int(hidden_discard and upcard & view.ruled_out[seat] & ~known != 0)
    forbidden = view.ruled_out[seat] & ~known
    hands = _completions(known & ~upcard, unseen_cards(view) & ~upcard, forbidden, room)
    telling = (view.move_seat[: view.moves] == seat) & (seat != view.seat or hidden_discard)
    return hands, np.flatnonzero(telling)


@jitable
def _completions(known: int, cards: int, forbidden: int, room: int) -> Array:
    """Each way to fill `known` up to a hand from `cards`, with at most `room` of `forbidden`."""
    hands, count, whole = np.empty(4 * _MOST_HANDS, np.int64), 1, 0
    hands[0] = known
    while cards:
        card, cards = lowest(cards), without_lowest(cards)
        for row in range(count):
            hand = hands[row] | bit(card)
            if size(hand) <= HAND_SIZE and size(hand & forbidden) <= room:
                hands[count], count = hand, count + 1
    for hand in hands[:count]:
        hands[whole], whole = hand, whole + (size(hand) == HAND_SIZE)
    return hands[:whole]


@entry_point
def _possible_discards(views: Array, dealt: Array) -> Array:
    """`[hands, CARDS]`: whether the dealer could have thrown that card from that hand."""
    view, allowed = views[0], np.zeros((len(dealt), CARDS), np.bool_)
    for row, hand in enumerate(dealt):
        unplayed = (hand | bit(view.upcard)) & ~view.played
        for card in range(CARDS):
            kept = unplayed & ~bit(card)
            fits = not kept & view.ruled_out[view.dealer]
            fits &= view.seat != view.dealer or kept == view.hand
            allowed[row, card] = has(unplayed, card) and fits
    return allowed


@entry_point
def _views_before(
    views: Array, move: int, dealt: Array, discards: Array, seed: int, past: Array
) -> Array:
    """The rows of the hands that gave the mover a choice that mattered. `past` gets its views."""
    rows, count = np.empty(len(dealt), np.int64), 0
    replay = views[:1].copy()
    now, then = views[0], replay[0]
    engine.open_bidding(then, now.dealer, now.upcard)
    for earlier in range(move):
        engine.apply_public_action(then, now.move_action[earlier])
    settled = then.phase == PLAY and engine.result_is_certain(then)
    for row in range(0 if settled else len(dealt)):
        past[count], rows[count] = then, row
        view = past[count]
        view.seat, view.seed, view.discard = then.turn, random_bits(seed + move, row), discards[row]
        view.hand = hand_at(then, then.turn, dealt[row], discards[row])
        view.legal = engine.legal_actions(view)
        count += without_lowest(view.legal) != 0
    return rows[:count]
