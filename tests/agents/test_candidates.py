"""What is left out, of the actions and of the play, changes nothing that counts."""

import numpy as np
import pytest

from euchre_agents import make, solve
from euchre_agents.candidates import candidates
from euchre_agents.rollout.lineup import Lineup
from euchre_env import Deal, Rules, Table
from euchre_env.core.actions import action_names
from euchre_env.core.state_arrays import new_tables
from tests.helpers import ALL_RULES, SOUTH_MARCHES, positions

# East deals and takes the nine of hearts, and South leads.
DEAL = Deal(["9C AC KD AD 9S", "TC QC KC TS JS", "JC QS KS AS 9D", "JH JD AH TH TD"], "9H")
CALLED = ["pass", "pass", "pass", "call H"]


def names(table):
    return set(action_names(candidates(table.record.current)))


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ("", "9H TD"),  # a discard is the lowest of its suit
        ("TD", "9C AC KD 9S"),  # the king and ace touch
        ("TD AC", "TC"),  # no card wins, so the lowest
        ("TD 9C", "TC QC"),  # the jack may yet fall between them
        ("TD 9C TC JC", "9H"),  # from last seat, the cheapest winner
        ("9H 9C TC JC", "TH TD"),  # or a loser, while the trick decides nothing
    ],
)
def test_candidates_by_example(history, expected):
    table = Table(deal=DEAL, dealer=3, history=CALLED + history.split())
    assert names(table) == set(expected.split())


def test_last_seat_does_not_give_away_the_third_trick():
    deal = Deal(["AC AS KC 9C 9S", "TC TS QC QS JS", "JC KS 9D KD JH", "TH QD AD TD AH"], "QH")
    moves = ["AH", "AC", "TC", "JC", "TD", "AS", "TS", "KS", "AD", "KC", "QC", "9D"]
    assert names(Table(deal=deal, dealer=3, history=CALLED + moves[:8])) == {"QD", "TH"}
    assert names(Table(deal=deal, dealer=3, history=CALLED + moves)) == {"TH"}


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
    assert names(Table(rules, deal=SOUTH_MARCHES, dealer=3, score=score, history=bids)) == expected


def test_with_open_hands_the_candidates_hardly_ever_miss_the_best_card():
    """Only unblocking, to put the lead in another hand, can be better."""
    playing = [table for table in positions(3000) if table.view().phase in ("play", "discard")]
    missed = spared = 0
    for table in playing:
        points, kept = solve(table), names(table)
        assert kept
        assert kept <= set(points)
        missed += max(points[action] for action in kept) < max(points.values())
        spared += len(points) - len(kept)
    assert missed <= len(playing) / 250
    assert spared > len(playing) / 4


@pytest.mark.parametrize("player", ["random", "heuristic"])
def test_a_hand_that_stops_early_pays_what_it_would_have(player):
    lineup, seats, saved = Lineup([make(player)]), np.zeros((400, 4), np.int8), 0
    for seed, rules in enumerate(ALL_RULES):
        whole, cut = (new_tables(seed, range(400), rules) for _ in range(2))
        lineup.play(whole, seats)
        lineup.play(cut, seats, stop_early=True)
        np.testing.assert_array_equal(whole["current"]["points"], cut["current"]["points"])
        saved += np.mean(whole["current"]["moves"] - cut["current"]["moves"])
    assert saved / len(ALL_RULES) > 3
