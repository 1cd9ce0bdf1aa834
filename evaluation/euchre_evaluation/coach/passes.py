"""Deals in which everyone has passed up to a bidder who holds a given class of hand.

Late in round two, such deals are rarer than one in a thousand. So each kind of player's chance of
passing is first computed for every hand. With those tables, rejection sampling is cheap.
It always ends, because the opponent model gives every pass some chance.
"""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from euchre_agents.rollout.lineup import AGENT_INDEX
from euchre_agents.search.beliefs import Belief
from euchre_agents.search.opponent_model import OpponentModel, SeatModel
from euchre_env._support.bits import bit, lowest, without_lowest
from euchre_env._support.jit import entry_point, inlined, jitable
from euchre_env._support.threads import map_in_threads
from euchre_env.core import engine
from euchre_env.core.actions import PASS
from euchre_env.core.cards import ACE, CARDS, DECK, RANKS, card_of, rank_of
from euchre_env.core.rng import MAX_SEED, fold_in, random_below, random_bits, uniform
from euchre_env.core.rules import Rules
from euchre_env.core.state import HAND_SIZE, SEATS, TEAMS, UPCARD_POSITION, Array, State
from euchre_env.core.state_arrays import new_tables
from euchre_env.table import table_of_cards
from euchre_env.view import Views
from euchre_evaluation.coach.hand_classes import UPCARD_SUIT, HandClass, every_hand

_MOST_PASSES = 2 * SEATS - 1
_HIDDEN_CARDS = CARDS - HAND_SIZE - 1
# The bidder's hands are drawn beforehand, and this many times as many as there will be deals.
_HANDS_PER_DEAL = 8
_BINOMIALS = np.array(
    [[comb(card, count + 1) for count in range(HAND_SIZE)] for card in range(CARDS)]
)


class Sample(NamedTuple):
    belief: Belief  # The bidder sits in seat 0, and is to act.
    frequency: float  # how often the class gets to bid, up to a factor that its grid shares


class PassSampler:
    """Samples the deals of a chart's cells. `score` has the bidder's team first."""

    def __init__(
        self, model: OpponentModel, rules: Rules, score: Sequence[int], threads: int
    ) -> None:
        self._rules = rules
        self._score = tuple(score)
        # The seats' models differ only in their priors, and the two opponents share one.
        self._models = model.by_seat(viewer=0)
        # What a seat does depends on the score, and so on which team it is of. The tables are
        # keyed by the score with the first seat's team first.
        scores = {self._score, self._score[::-1]}
        self._chances = {
            score: _pass_chances(self._models[0], rules, score, threads) for score in scores
        }

    def sample(self, hand_class: HandClass, deals: int, seed: int) -> Sample:
        """Draw `deals` equally likely worlds."""
        random = np.random.default_rng(seed)
        name = hand_class.name
        is_with_first_seat = name.position % TEAMS == 1
        chances = self._chances[self._score if is_with_first_seat else self._score[::-1]]
        weights = np.ones(len(hand_class.upcards))
        if name.round == 2:
            # The bidder has passed once too.
            own_turn = name.position - 1
            by_kind = chances[own_turn, hand_class.upcards % RANKS, hand_class.hand_indices]
            weights = by_kind @ self._models[0].prior
        members = random.choice(len(weights), _HANDS_PER_DEAL * deals, p=weights / weights.sum())

        states = new_tables(seed, np.arange(deals), self._rules)
        states["current"]["score"] = self._score
        kinds = np.zeros((deals, SEATS), AGENT_INDEX)
        attempts = _deal_until_passed(
            every_hand()[hand_class.hand_indices[members]],
            hand_class.upcards[members],
            name.passes,
            chances,
            np.cumsum([model.prior for model in self._models], axis=1),
            random.integers(MAX_SEED),
            states,
            kinds,
        )
        by_seat = [model.agents[kinds[:, seat]] for seat, model in enumerate(self._models)]
        equal_weights = np.full(deals, 1 / deals)
        belief = Belief(states, np.stack(by_seat, axis=1), equal_weights, equal_weights**2)
        return Sample(belief, float(weights.sum()) * deals / attempts)


def _pass_chances(model: SeatModel, rules: Rules, score: Sequence[int], threads: int) -> Array:
    """Each kind of player's chance of a pass, as `[turns, upcard's rank, hands, kinds]`."""
    # These views have the right turns. Their hands and upcards are replaced below.
    cards = [*range(UPCARD_POSITION), card_of(UPCARD_SUIT, ACE)]
    table = table_of_cards(cards, rules, SEATS - 1, score)
    views_by_turn = []
    for _ in range(_MOST_PASSES):
        views_by_turn.append(table.views().records)
        table.step(PASS)

    hands = every_hand()
    # With a heart up, players are taken to treat clubs and spades alike. That halves the work.
    clubs = hands & (bit(RANKS) - 1)
    spades = (hands >> RANKS) & (bit(RANKS) - 1)
    red_cards = hands >> (2 * RANKS) << (2 * RANKS)
    mirrored = red_cards | (clubs << RANKS) | spades
    representatives = np.searchsorted(hands, np.minimum(hands, mirrored))
    chances = np.zeros((_MOST_PASSES, RANKS, len(hands), len(model.prior)), np.float32)

    def fill(turn_and_rank: tuple[int, ...]) -> None:
        turn, rank = turn_and_rank
        upcard = card_of(UPCARD_SUIT, rank)
        rows = np.flatnonzero((hands <= mirrored) & (hands & bit(upcard) == 0))
        views = views_by_turn[turn].repeat(len(rows))
        views["hand"] = hands[rows]
        views["upcard"] = upcard
        by_hand = chances[turn, rank]
        by_hand[rows] = model.likelihoods(
            Views(views), np.arange(len(rows)), np.full(len(rows), PASS)
        )
        by_hand[:] = by_hand[representatives]

    list(map_in_threads(fill, np.ndindex(_MOST_PASSES, RANKS), threads))
    return chances


@entry_point
def _deal_until_passed(
    hands: Array,
    upcards: Array,
    passes: int,
    chances: Array,
    cumulative_priors: Array,
    key: int,
    states: Array,
    kinds: Array,
) -> int:
    """Fill `states` and `kinds` with worlds in which the other seats pass, and count the attempts.

    Seat 0 bids after `passes` passes, with one of `hands` and the upcard that goes with it.
    """
    attempts = 0
    hidden_by_hand = _hidden_cards(hands, upcards)
    for world, state in enumerate(states):
        all_passed = False
        while not all_passed:
            attempt_key = fold_in(key, attempts)
            attempts += 1
            member = random_below(random_bits(attempt_key, -1), len(hands))
            upcard = upcards[member]
            hidden = hidden_by_hand[member]
            all_passed = True
            for seat in range(1, SEATS):
                seat_key = fold_in(attempt_key, seat)
                # Both opponents draw with the same number, and so are of one kind.
                kind_draw = uniform(attempt_key, -2 - engine.team_of(seat))
                kind = _draw_kind(cumulative_priors[seat], kind_draw)
                kinds[world, seat] = kind
                hand_index = _hand_index(_draw_hand(hidden, HAND_SIZE * (seat - 1), seat_key))
                # This goes back through the seat's turns so far.
                chance = 1.0
                turn = passes + seat - SEATS
                while turn >= 0:
                    chance *= chances[turn, rank_of(upcard), hand_index, kind]
                    turn -= SEATS
                if uniform(seat_key, -1) > chance:
                    all_passed = False
                    break
        _set_up(state, hands[member], upcard, hidden, passes)
    return attempts


@jitable
def _hidden_cards(hands: Array, upcards: Array) -> Array:
    """`[hands, _HIDDEN_CARDS]`: the cards that are neither in each hand nor its upcard."""
    hidden = np.empty((len(hands), _HIDDEN_CARDS), np.int8)
    for row in range(len(hands)):
        remaining = DECK & ~hands[row] & ~bit(upcards[row])
        for position in range(_HIDDEN_CARDS):
            hidden[row, position] = lowest(remaining)
            remaining = without_lowest(remaining)
    return hidden


@inlined
def _draw_kind(cumulative_prior: Array, draw: float) -> int:
    kind = 0
    for below in range(len(cumulative_prior) - 1):
        kind += draw > cumulative_prior[below]
    return kind


@inlined
def _draw_hand(cards: Array, start: int, key: int) -> int:
    """Shuffle five random cards of `cards[start:]` to its front, and return them as a bit set."""
    hand = 0
    for position in range(start, start + HAND_SIZE):
        drawn = position + random_below(random_bits(key, position), len(cards) - position)
        card = cards[drawn]
        cards[drawn] = cards[position]
        cards[position] = card
        hand |= bit(card)
    return hand


@inlined
def _hand_index(hand: int) -> int:
    """The hand's index in `every_hand()`, by the combinatorial number system."""
    index = 0
    for count in range(HAND_SIZE):
        index += _BINOMIALS[lowest(hand), count]
        hand = without_lowest(hand)
    return index


@inlined
def _set_up(state: State, hand: int, upcard: int, hidden: Array, passes: int) -> None:
    """Deal `hand` to seat 0 and `hidden` to the others in order, and make the passes."""
    for position in range(HAND_SIZE):
        state.deck[position] = lowest(hand)
        hand = without_lowest(hand)
    for index, card in enumerate(hidden):
        position = HAND_SIZE + index
        state.deck[position + (position >= UPCARD_POSITION)] = card
    state.deck[UPCARD_POSITION] = upcard
    engine.deal(state, -(passes + 1) % SEATS)
    for _ in range(passes):
        engine.step(state, PASS)
