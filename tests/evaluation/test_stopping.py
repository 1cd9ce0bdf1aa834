"""Matches that stop early, with `until_clear`."""

import numpy as np
import pytest

from euchre_agents import Agent, make
from euchre_agents.bots.bot import Bot
from euchre_evaluation import evaluate
from tests.evaluation.players import timid


def matches_until_clear(a, b, seeds, **options):
    return [
        evaluate(a, b, hands=10**7, until_clear=True, seed=seed, threads=1, **options)
        for seed in range(seeds)
    ]


@pytest.mark.parametrize(
    ("a", "b", "margin"), [("club", "novice", 0.01), (timid(20), "heuristic", 0.03)]
)
def test_the_interval_holds_wherever_it_stops(a, b, margin):
    truth = evaluate(a, b, hands=1_000_000, seed=10**6).points_per_hand
    results = matches_until_clear(a, b, 100, margin=margin)
    intervals = [result.points_per_hand_ci for result in results]
    assert np.mean([low <= truth <= high for low, high in intervals]) >= 0.95
    for result in results:
        low, high = result.points_per_hand_ci
        if result.stopped_by == "sign":
            assert low > 0 or high < 0
        else:
            assert high - low <= 2 * margin


def test_equal_players_are_seldom_told_apart_despite_interim_analyses():
    class OtherRandomBits(Agent):
        def act(self, views):
            views.records["seed"] = views.records["seed"].astype(np.int64) * 40503 % 2**31
            return random.act(views)

    random = Bot("random")
    twin = make(OtherRandomBits())
    results = [evaluate(twin, random, hands=4000, until_clear=True, seed=s) for s in range(40)]
    # Intervals for a fixed length would tell them apart in one match out of three.
    assert sum(result.stopped_by == "sign" for result in results) <= 2


def test_an_edge_of_a_twentieth_takes_a_fifth_of_the_hands():
    results = matches_until_clear("heuristic", "heuristic", 40, partner_b="club")
    truth = evaluate("heuristic", "heuristic", partner_b="club", hands=200_000, seed=0)
    assert truth.points_per_hand == pytest.approx(0.05, abs=0.01)
    assert np.mean([result.hands for result in results]) < 8000


def test_where_it_stops_does_not_depend_on_batches_or_threads():
    options = {"hands": 10**6, "until_clear": True, "seed": 1}
    first = evaluate("heuristic", "club", threads=1, batch_size=7, **options)
    assert first == evaluate("heuristic", "club", threads=2, **options)
    assert evaluate("heuristic", "club", hands=20, until_clear=True).stopped_by == "limit"


def test_a_margin_alone_stops_the_match_early():
    result = evaluate("heuristic", "club", margin=0.05, seed=0)
    assert result == evaluate("heuristic", "club", margin=0.05, until_clear=True, seed=0)
    assert result.stopped_by == "sign"
