"""Random hands under every combination of rules. INVARIANT_HANDS sets how many."""

import os

import numba
import numpy as np
from scipy.stats import chisquare

from euchre_env._support.bits import bit, has, nth, size
from euchre_env.core import engine
from euchre_env.core.actions import PASS
from euchre_env.core.cards import CARDS, DECK
from euchre_env.core.rng import random_below, random_bits
from euchre_env.core.state import LEFT_DEAD, OVER, PICKED_UP, TRICKS, UPCARD_POSITION
from euchre_env.core.state_arrays import new_tables, start_game
from tests.helpers import ALL_RULES

HANDS = int(os.environ.get("INVARIANT_HANDS", 500_000))


@numba.njit
def every_card_is_in_one_place(state):
    view, everywhere, count = state.current, np.int64(0), 0
    aside = bit(state.discard) if state.discard >= 0 else 0
    aside |= 0 if view.upcard_fate == PICKED_UP else bit(view.upcard)
    for position in range(UPCARD_POSITION + 1, CARDS):
        aside |= bit(state.deck[position])
    for seat in range(4):
        everywhere, count = everywhere | state.hands[seat], count + size(state.hands[seat])
    count += size(aside) + size(view.played)
    return everywhere | aside | view.played == DECK and count == CARDS


@numba.njit
def play_random_hands(states, seed, hands, paid):
    """Counts each pair of points paid, and returns the first hand that breaks an invariant."""
    state = states[0]
    view = state.current
    for hand in range(hands):
        start_game(state, seed, hand)
        while view.phase != OVER:
            if not view.legal or has(view.sitting_out, view.turn):
                return hand
            passes = has(view.legal, PASS) and random_below(random_bits(view.seed, 0), 3) > 0
            action = PASS if passes else nth(view.legal, random_below(view.seed, size(view.legal)))
            engine.step(state, action)
            if not every_card_is_in_one_place(state):
                return hand
        if engine.tricks_played(view) != (TRICKS if view.maker >= 0 else 0):
            return hand
        if view.upcard_fate == LEFT_DEAD and not has(view.sitting_out, view.dealer):
            return hand
        paid[view.points[0], view.points[1]] += 1
    return -1


def test_random_hands_keep_the_invariants():
    for seed, rules in enumerate(ALL_RULES):
        paid = np.zeros((11, 11), np.int64)
        assert play_random_hands(new_tables(0, [0], rules), seed, HANDS // len(ALL_RULES), paid) < 0
        euchres = {2, 4} if rules.defend_alone else {2}
        sign = -1 if rules.euchre_penalty == "makers_lose" else 1
        allowed = {1, 2, rules.lone_march_points} | {sign * points % 11 for points in euchres}
        pairs = {(p, 0) for p in allowed} | {(0, p) for p in allowed}
        pairs |= set() if rules.stick_the_dealer else {(0, 0)}
        assert set(map(tuple, np.argwhere(paid).tolist())) <= pairs


def test_shuffles_are_fair():
    decks = new_tables(1, np.arange(240_000))["deck"].astype(int)
    places = np.bincount((decks + CARDS * np.arange(CARDS)).ravel())
    assert chisquare(places, ddof=2 * CARDS - 2).pvalue > 0.001
    neighbours = np.bincount(decks[:, 0] * CARDS + decks[:, 1], minlength=CARDS**2)
    assert chisquare(neighbours[~np.eye(CARDS, dtype=bool).ravel()]).pvalue > 0.001
