"""Invariants of random hands under every combination of rules. INVARIANT_HANDS sets how many."""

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
    view = state.current
    aside = bit(state.discard) if state.discard >= 0 else 0
    if view.upcard_fate != PICKED_UP:
        aside |= bit(view.upcard)
    for position in range(UPCARD_POSITION + 1, CARDS):
        aside |= bit(state.deck[position])
    found = aside | view.played
    count = size(aside) + size(view.played)
    for seat in range(4):
        found |= state.hands[seat]
        count += size(state.hands[seat])
    return found == DECK and count == CARDS


@numba.njit
def play_random_hands(states, seed, hands, outcome_counts):
    """Return the first hand that breaks an invariant, or -1. Count each pair of teams' points."""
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
        outcome_counts[view.points[0], view.points[1]] += 1
    return -1


def test_random_hands_keep_the_invariants():
    for seed, rules in enumerate(ALL_RULES):
        outcome_counts = np.zeros((11, 11), np.int64)
        states = new_tables(0, [0], rules)
        assert play_random_hands(states, seed, HANDS // len(ALL_RULES), outcome_counts) == -1

        euchres = {2, 4} if rules.defend_alone else {2}
        if rules.euchre_penalty == "makers_lose":
            # Negative points index the counts from the end.
            euchres = {len(outcome_counts) - points for points in euchres}
        awards = {1, 2, rules.lone_march_points} | euchres
        allowed = {(points, 0) for points in awards} | {(0, points) for points in awards}
        if not rules.stick_the_dealer:
            allowed.add((0, 0))
        assert set(map(tuple, np.argwhere(outcome_counts).tolist())) <= allowed


def test_shuffles_are_fair():
    decks = new_tables(1, np.arange(240_000))["deck"].astype(int)
    counts_by_position_and_card = np.bincount((decks + CARDS * np.arange(CARDS)).ravel())
    assert chisquare(counts_by_position_and_card, ddof=2 * CARDS - 2).pvalue > 0.001
    counts_by_first_two_cards = np.bincount(decks[:, 0] * CARDS + decks[:, 1], minlength=CARDS**2)
    cards_differ = ~np.eye(CARDS, dtype=bool).ravel()
    assert chisquare(counts_by_first_two_cards[cards_differ]).pvalue > 0.001
