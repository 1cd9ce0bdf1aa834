"""The posterior over one seat's cards: each hand that fits a view, weighted by its likelihood.

A seat's moves depend only on its own cards and on what is public, so each seat can be weighted
on its own. The method is a particle filter over the seat's moves. It starts from every possible
hand, multiplies in the likelihood of each move, and subsamples whenever there are too many.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from euchre_agents.search.opponent_model import SeatModel
from euchre_agents.search.position import Position
from euchre_agents.search.subsampling import priority_sample
from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import entry_point, jitable
from euchre_env.core import engine
from euchre_env.core.card_queries import unseen_cards
from euchre_env.core.cards import CARDS
from euchre_env.core.record_arrays import ViewArray, empty_views
from euchre_env.core.rng import random_bits
from euchre_env.core.state import (
    DISCARD,
    HAND_SIZE,
    NONE,
    PICKED_UP,
    PLAY,
    Array,
    ViewRecord,
)
from euchre_env.view import Views

_MOST_HANDS = comb(CARDS - HAND_SIZE - 1, HAND_SIZE)  # without the viewer's cards and the upcard
# A subsample has one place for each hand whose weight is at least this fraction of the typical
# weight. Each lighter hand adds part of a place, in proportion to its weight.
_LIGHT_FRACTION = 0.15
# It also has spare places: this many, or this fraction of its limit, whichever is more.
_SPARE_HANDS = 48
_SPARE_FRACTION = 1 / 32


class Holdings(NamedTuple):
    """A weighted sample of one seat's possible hands. Every field has a row for each hand."""

    dealt: Array  # the five cards that the seat was dealt, as a bit set
    discards: Array  # the card that it discarded as dealer, or NONE
    # `[hands, kinds]`: the kind's prior, times its likelihood of the moves, times `importance`
    by_kind: Array
    importance: Array  # the importance weight from subsampling; 1 if the hand was sure to be kept

    @classmethod
    def certain(cls, dealt: int, discard: int) -> "Holdings":
        """The holdings of a seat whose cards are known."""
        return cls(np.array([dealt]), np.array([discard], np.int64), np.ones((1, 1)), np.ones(1))

    @property
    def weights(self) -> Array:
        """`[hands]`: the posterior of each hand, whatever the kind, up to a constant factor."""
        return self.by_kind @ np.ones(self.by_kind.shape[1])

    def select(self, rows: Array) -> "Holdings":
        return Holdings(*(column[rows] for column in self))

    def subsample(self, limit: int, random: np.random.Generator) -> "Holdings":
        """At most `limit` hands, and fewer if a few of them carry most of the weight."""
        spare_hands = max(_SPARE_HANDS, int(limit * _SPARE_FRACTION))
        if len(self.dealt) <= min(limit, spare_hands):
            return self
        weights = self.weights
        # This is the expected weight of a hand that is drawn in proportion to its weight.
        typical_weight = weights @ weights / weights.sum()
        heavy_hands = np.minimum(weights / (_LIGHT_FRACTION * typical_weight), 1).sum()
        count = min(limit, spare_hands + int(heavy_hands))
        rows, importance = priority_sample(weights, count, random)
        kept = self.select(rows)
        return kept._replace(
            by_kind=kept.by_kind * importance[:, None], importance=kept.importance * importance
        )

    @property
    def variance_factor(self) -> float:
        """The variance that subsampling adds to the weighted mean of a quantity, divided by that
        quantity's variance between hands. It is 0 if no hand was left out."""
        weights = self.weights
        probabilities = weights / weights.sum()
        return float(probabilities**2 @ (1 - 1 / self.importance))


def infer_holdings(
    position: Position, seat: int, model: SeatModel, limit: int, seed: int
) -> Holdings:
    """What `seat` may hold, as seen from `position`, if it moves as `model` says.

    For each move, the model is evaluated on at most `limit` hands. A seat that has not moved yet
    keeps all its possible hands.
    """
    holdings, moves = prior_holdings(position, seat, model)
    if not moves:
        return holdings
    random = np.random.default_rng(seed)
    for move in moves:
        holdings = observe_move(holdings.subsample(limit, random), position, move, model, seed)
    return holdings


def prior_holdings(position: Position, seat: int, model: SeatModel) -> tuple[Holdings, list[int]]:
    """Every hand that `seat` may have been dealt, and the moves that tell those hands apart."""
    dealt, moves = _hands_and_moves(position.record, seat)
    discards = np.full(len(dealt), position.discard if seat == position.dealer else NONE)
    importance = np.ones(len(dealt))
    return Holdings(dealt, discards, importance[:, None] * model.prior, importance), moves.tolist()


def observe_move(
    holdings: Holdings, position: Position, move: int, model: SeatModel, seed: int
) -> Holdings:
    """Multiply each hand's weights by the likelihoods of the history's move number `move`."""
    buffer = empty_views(len(holdings.dealt))
    rows = _views_before(position.record, move, holdings.dealt, holdings.discards, seed, buffer)
    if not len(rows):
        return holdings
    movers_views = Views(buffer[: len(rows)])
    action = position.action_of(move)
    if action == NONE:
        # The discard is hidden, so each hand branches into one row per possible discard.
        rows, cards = _possible_discards(position.record, holdings.dealt).nonzero()
        branches = holdings.select(rows)
        likelihoods = model.likelihoods(movers_views, rows, cards)
        return branches._replace(discards=cards, by_kind=branches.by_kind * likelihoods)

    # The hands that are not among `rows` forced the move, so their likelihood is 1.
    by_kind = holdings.by_kind.copy()
    actions = np.full(len(rows), action)
    by_kind[rows] *= model.likelihoods(movers_views, np.arange(len(rows)), actions)
    return holdings._replace(by_kind=by_kind)


@jitable
def _played_by(view: ViewRecord, seat: int) -> int:
    cards = 0
    for move in range(view.moves):
        if view.move_phase[move] == PLAY and view.move_seat[move] == seat:
            cards |= bit(view.move_action[move])
    return cards


@jitable
def hand_at(view: ViewRecord, seat: int, dealt: int, discard: int) -> int:
    """The cards that `seat` holds at the moment of `view`, if it was `dealt` these.

    `discard` counts only if the seat is the dealer and has discarded by then.
    """
    if seat == view.dealer and view.upcard_fate == PICKED_UP:
        dealt |= bit(view.upcard)
        if view.phase != DISCARD:
            dealt &= ~bit(discard)
    return dealt & ~view.played


@entry_point
def _hands_and_moves(record: ViewArray, seat: int) -> tuple[Array, Array]:
    """Every hand that `seat` may have been dealt, and the history indices of its moves.

    No moves are returned if the viewer already knows the seat's cards.
    """
    view = record[0]
    upcard = bit(view.upcard)
    known = _played_by(view, seat)
    if seat == view.seat:
        known |= view.hand | (0 if view.discard == NONE else bit(view.discard))
    discarded = seat == view.dealer and view.upcard_fate == PICKED_UP and view.phase != DISCARD
    hidden_discard = discarded and view.discard == NONE

    # A seat that failed to follow a suit holds no card of it. So it can have been dealt at most one
    # of these `void_cards`, which it then discarded. If it picked up an upcard that is one of them,
    # the upcard was the discard, and it was dealt none.
    void_cards = view.ruled_out[seat] & ~known
    most_void_cards = int(hidden_discard and upcard & void_cards == 0)
    hands = _completions(known & ~upcard, unseen_cards(view) & ~upcard, void_cards, most_void_cards)

    is_uncertain = seat != view.seat or hidden_discard
    informative = (view.move_seat[: view.moves] == seat) & is_uncertain
    return hands, np.flatnonzero(informative)


@jitable
def _completions(known: int, cards: int, void_cards: int, most_void_cards: int) -> Array:
    """Every full hand made of `known` and some `cards`, with at most `most_void_cards` of the
    `void_cards`. All sets of cards are bit sets."""
    hands = np.empty(4 * _MOST_HANDS, np.int64)  # This has room for the partial hands too.
    hands[0] = known
    count = 1
    while cards:
        card = lowest(cards)
        cards = without_lowest(cards)
        for row in range(count):
            hand = hands[row] | bit(card)
            if size(hand) <= HAND_SIZE and size(hand & void_cards) <= most_void_cards:
                hands[count] = hand
                count += 1
    # Move the full hands to the front without a branch: the next hand overwrites a partial one.
    full = 0
    for hand in hands[:count]:
        hands[full] = hand
        full += size(hand) == HAND_SIZE
    return hands[:full]


@entry_point
def _possible_discards(record: ViewArray, dealt: Array) -> Array:
    """bool `[hands, CARDS]`: whether the dealer can have discarded that card from that hand."""
    view = record[0]
    possible = np.zeros((len(dealt), CARDS), np.bool_)
    for row, hand in enumerate(dealt):
        unplayed = (hand | bit(view.upcard)) & ~view.played
        for card in range(CARDS):
            kept = unplayed & ~bit(card)
            fits = not kept & view.ruled_out[view.dealer]
            fits &= view.seat != view.dealer or kept == view.hand
            possible[row, card] = has(unplayed, card) and fits
    return possible


@entry_point
def _views_before(
    record: ViewArray, move: int, dealt: Array, discards: Array, seed: int, out: ViewArray
) -> Array:
    """Write the mover's view before `move` to `out`, for each hand that left the mover a choice.

    Returns the rows of those hands. There are none once the remaining tricks cannot change the
    points, since a move that cannot matter says little about the cards.
    """
    rows = np.empty(len(dealt), np.int64)
    present = record[0]
    replay = record.copy()
    past = replay[0]
    engine.open_bidding(past, present.dealer, present.upcard)
    for earlier in range(move):
        engine.apply_public_action(past, present.move_action[earlier])
    if past.phase == PLAY and engine.result_is_certain(past):
        return rows[:0]

    count = 0
    for row in range(len(dealt)):
        rows[count] = row
        out[count] = past
        view = out[count]
        view.seat = past.turn
        view.seed = random_bits(seed + move, row)
        view.discard = discards[row]
        view.hand = hand_at(past, past.turn, dealt[row], discards[row])
        view.legal = engine.legal_actions(view)
        # This avoids a branch: the next view overwrites one that has a single legal action.
        count += without_lowest(view.legal) != 0
    return rows[:count]
