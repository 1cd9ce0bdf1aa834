"""Pruning actions and ending hands early lose almost nothing."""

import numpy as np
import pytest

from euchre_agents import make, solve
from euchre_agents.candidates import candidates
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_env import Deal, Rules, Table
from euchre_env.core.actions import action_names
from euchre_env.core.state_arrays import new_tables
from tests.helpers import ALL_RULES, SOUTH_MARCHES, positions

# East deals and takes the nine of hearts, and South leads.
DEAL = Deal(["9C AC KD AD 9S", "TC QC KC TS JS", "JC QS KS AS 9D", "JH JD AH TH TD"], "9H")
CALLED = ["pass", "pass", "pass", "call H"]


def candidate_names(table):
    return set(action_names(candidates(table.record.current)))


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ("", "9H TD"),  # A discard is the lowest card of its suit.
        ("TD", "9C AC KD 9S"),  # The king and ace of diamonds are equivalent.
        ("TD AC", "TC"),  # No card wins, so only the lowest is kept.
        ("TD 9C", "TC QC"),  # The unseen jack ranks between the ten and the queen.
        ("TD 9C TC JC", "9H"),  # The last player needs only its lowest winner.
        ("9H 9C TC JC", "TH TD"),  # It may also lose a trick that decides nothing.
    ],
)
def test_candidates_by_example(history, expected):
    table = Table(deal=DEAL, dealer=3, history=CALLED + history.split())
    assert candidate_names(table) == set(expected.split())


def test_last_seat_does_not_give_away_the_third_trick():
    deal = Deal(["AC AS KC 9C 9S", "TC TS QC QS JS", "JC KS 9D KD JH", "TH QD AD TD AH"], "QH")
    moves = ["AH", "AC", "TC", "JC", "TD", "AS", "TS", "KS", "AD", "KC", "QC", "9D"]
    earlier = Table(deal=deal, dealer=3, history=CALLED + moves[:8])
    assert candidate_names(earlier) == {"QD", "TH"}
    decisive = Table(deal=deal, dealer=3, history=CALLED + moves)
    assert candidate_names(decisive) == {"TH"}


@pytest.mark.parametrize(
    ("score", "rules", "bids", "expected"),
    [
        ([7, 0], Rules(), [], {"pass", "call H", "alone H"}),
        ([8, 0], Rules(), [], {"pass", "call H"}),
        ([0, 9], Rules(), [], {"pass", "call H", "alone H"}),
        ([0, 8], Rules(canadian_loner=True), ["pass"], {"pass", "alone H"}),
        ([0, 8], Rules(defend_alone=True), ["alone H", "9D"], {"pass"}),
    ],
)
def test_nobody_goes_alone_for_points_that_are_not_needed(score, rules, bids, expected):
    table = Table(rules, deal=SOUTH_MARCHES, dealer=3, score=score, history=bids)
    assert candidate_names(table) == expected


def test_with_open_hands_the_candidates_hardly_ever_miss_the_best_card():
    """A pruned card is better only if it unblocks a suit, to put the lead in another hand."""
    tables = [table for table in positions(3000) if table.view().phase in ("play", "discard")]
    missed = 0
    pruned = 0
    for table in tables:
        points = solve(table)
        kept = candidate_names(table)
        assert kept
        assert kept <= set(points)
        missed += max(points[action] for action in kept) < max(points.values())
        pruned += len(points) - len(kept)
    assert missed <= len(tables) / 250
    assert pruned > len(tables) / 4


@pytest.mark.parametrize("player", ["random", "heuristic"])
def test_early_termination_gives_the_points_of_the_full_hand(player):
    lineup = Lineup([make(player)])
    seats = same_seats(0, 400)
    moves_saved = []
    for seed, rules in enumerate(ALL_RULES):
        full = new_tables(seed, range(400), rules)
        terminated = new_tables(seed, range(400), rules)
        lineup.play(full, seats)
        lineup.play(terminated, seats, stop_early=True)
        np.testing.assert_array_equal(full["current"]["points"], terminated["current"]["points"])
        moves_saved.append(full["current"]["moves"] - terminated["current"]["moves"])
    assert np.mean(moves_saved) > 3
