"""Deals in which everyone has passed up to a bidder who holds a given class of hand.

Late in round two such deals are rarer than one in a thousand, and at some scores far rarer. They
are found by rejection sampling, which `pass_chances` makes cheap. It always ends, because the
opponent model gives every pass some chance.

The bidder sits in seat 0. Seat 3 has passed most often, so its hand is drawn from a pool of hands
that pass. The two other seats get random cards, and the deal is kept if both pass too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from euchre_agents.rollout.lineup import AGENT_INDEX
from euchre_agents.search.beliefs import Belief
from euchre_agents.search.opponent_model import OpponentModel
from euchre_env._support.bits import bit, lowest, without_lowest
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core import engine
from euchre_env.core.actions import PASS
from euchre_env.core.cards import CARDS, DECK, RANKS, rank_of
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.rng import MAX_SEED, fold_in, random_below, random_bits, uniform
from euchre_env.core.rules import Rules
from euchre_env.core.state import HAND_SIZE, SEATS, UPCARD_POSITION, Array, State
from euchre_env.core.state_arrays import new_tables
from euchre_evaluation.coach.hand_classes import HandClass, every_hand
from euchre_evaluation.coach.pass_chances import hand_index, pass_chances

_LEFT, _PARTNER, _RIGHT = range(1, SEATS)
_UNDEALT_CARDS = CARDS - 2 * HAND_SIZE - 1  # once seats 0 and 3 and the upcard have theirs
_POOL_SIZE = 1 << 16  # for each turn and upcard
# The bidder's hands are drawn beforehand too, and this many times as many as there will be deals.
_HANDS_PER_DEAL = 8


class Sample(NamedTuple):
    belief: Belief  # The bidder is to act.
    frequency: float  # how often the class gets to bid, up to a factor that its grid shares


class _Turn(NamedTuple):
    """What is needed to sample the other seats at one of the eight turns to bid."""

    passes: int
    chances: Array  # the table of `pass_chances`
    pool_hands: Array  # [RANKS, _POOL_SIZE]: seat 3's hands as bit sets, by the upcard's rank
    pool_kinds: Array  # [RANKS, _POOL_SIZE]: the kind of the opponents that goes with each
    pool_weights: Array  # [RANKS]: seat 3's chance of having passed, up to a factor


class PassSampler:
    """Samples the deals of a chart's cells. `score` has the bidder's team first."""

    def __init__(
        self, model: OpponentModel, rules: Rules, score: Sequence[int], seed: int, threads: int
    ) -> None:
        self._rules = rules
        self._score = tuple(score)
        # The seats' models differ only in their priors, and the two opponents share one.
        self._models = model.by_seat(viewer=0)
        # A table's score has the first seat's team first. That is the bidder's at even turns.
        scores = (self._score, self._score[::-1])
        tables = {
            score: pass_chances(self._models[0], rules, score, threads) for score in {*scores}
        }
        random = np.random.default_rng(seed)
        self._turns = [
            self._prepare_turn(passes, tables[scores[passes % len(scores)]], random)
            for passes in range(2 * SEATS)
        ]

    def sample(self, hand_class: HandClass, deals: int, seed: int) -> Sample:
        """Draw `deals` equally likely worlds."""
        random = np.random.default_rng(seed)
        turn = self._turns[hand_class.name.passes]
        ranks = hand_class.upcards % RANKS
        weights = turn.pool_weights[ranks]
        if turn.passes >= SEATS:
            # The bidder has passed once too.
            by_kind = turn.chances[turn.passes - SEATS, ranks, hand_class.hand_indices]
            weights = weights * (by_kind @ self._models[0].prior)
        members = random.choice(len(weights), _HANDS_PER_DEAL * deals, p=weights / weights.sum())

        states = new_tables(seed, np.arange(deals), self._rules)
        states["current"]["score"] = self._score
        kinds = np.zeros((deals, SEATS), AGENT_INDEX)
        attempts = _deal_until_passed(
            every_hand()[hand_class.hand_indices[members]],
            hand_class.upcards[members],
            turn,
            self._models[_PARTNER].prior.cumsum(),
            random.integers(MAX_SEED),
            states,
            kinds,
        )
        by_seat = [model.agents[kinds[:, seat]] for seat, model in enumerate(self._models)]
        equal_weights = np.full(deals, 1 / deals)
        belief = Belief(states, np.stack(by_seat, axis=1), equal_weights, equal_weights**2)
        return Sample(belief, float(weights.sum()) * deals / attempts)

    def _prepare_turn(self, passes: int, chances: Array, random: np.random.Generator) -> _Turn:
        rights_turns = range(passes - 1, -1, -SEATS)
        weights = chances[list(rights_turns)].prod(0) * self._models[_RIGHT].prior
        cumulative = weights.reshape(RANKS, -1).cumsum(1)
        totals = cumulative[:, -1]
        # Sorted draws are found faster. A pool is read at random, so its order does not matter.
        draws = np.sort(random.random(_POOL_SIZE))
        drawn = [row.searchsorted(draws * row[-1], side="right") for row in cumulative]
        hand_indices, kinds = np.unravel_index(drawn, weights.shape[1:])
        pool_hands = every_hand()[hand_indices].astype(np.int32)
        return _Turn(passes, chances, pool_hands, kinds.astype(np.int8), totals.copy())


@entry_point
def _deal_until_passed(
    hands: Array,
    upcards: Array,
    turn: _Turn,
    cumulative_prior: Array,
    key: int,
    states: StateArray,
    kinds: Array,
) -> int:
    """Fill `states` and `kinds` with worlds in which the other seats pass, and count the attempts.

    The bidder has one of `hands`, and the upcard that goes with it. `cumulative_prior` is that of
    the partner's kinds.
    """
    attempts = 0
    undealt = np.empty(_UNDEALT_CARDS, np.int64)
    world = 0
    while world < len(states):
        attempt_key = fold_in(key, attempts)
        attempts += 1
        member = random_below(random_bits(attempt_key, -1), len(hands))
        rank = rank_of(upcards[member])
        slot = attempt_key % _POOL_SIZE
        seen = hands[member] | bit(upcards[member])
        rights_hand = turn.pool_hands[rank, slot]
        if seen & rights_hand:
            continue

        _list_cards(DECK & ~seen & ~rights_hand, undealt)
        kinds[world, _RIGHT] = turn.pool_kinds[rank, slot]
        kinds[world, _LEFT] = turn.pool_kinds[rank, slot]
        kinds[world, _PARTNER] = np.searchsorted(cumulative_prior[:-1], uniform(attempt_key, -2))
        all_passed = True
        for seat in (_LEFT, _PARTNER):
            seat_key = fold_in(attempt_key, seat)
            hand = _draw_hand(undealt, HAND_SIZE * (seat - 1), seat_key)
            if uniform(seat_key, -1) > _chance_of_passes(
                turn, seat, rank, hand, kinds[world, seat]
            ):
                all_passed = False
                break
        if all_passed:
            _set_up(
                states[world], hands[member], undealt, rights_hand, upcards[member], turn.passes
            )
            world += 1
    return attempts


@inlined
def _chance_of_passes(turn: _Turn, seat: int, rank: int, hand: int, kind: int) -> float:
    """The chance that `seat` has passed at each of its turns so far."""
    chance = 1.0
    for earlier_turn in range(turn.passes + seat - SEATS, -1, -SEATS):
        chance *= turn.chances[earlier_turn, rank, hand_index(hand), kind]
    return chance


@inlined
def _list_cards(cards: int, out: Array) -> None:
    for position in range(len(out)):
        out[position] = lowest(cards)
        cards = without_lowest(cards)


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
def _set_up(
    state: State, hand: int, undealt: Array, rights_hand: int, upcard: int, passes: int
) -> None:
    """Deal the cards, with `undealt` for seats 1 and 2 and then the kitty, and make the passes."""
    rights_start = _RIGHT * HAND_SIZE
    _list_cards(hand, state.deck[:HAND_SIZE])
    _list_cards(rights_hand, state.deck[rights_start:UPCARD_POSITION])
    state.deck[UPCARD_POSITION] = upcard
    for index, card in enumerate(undealt):
        position = HAND_SIZE + index
        if position >= rights_start:
            position += HAND_SIZE + 1
        state.deck[position] = card
    engine.deal(state, -(passes + 1) % SEATS)
    for _ in range(passes):
        engine.step(state, PASS)
