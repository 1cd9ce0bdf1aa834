"""Intervals keep their coverage in small samples and for rare events."""

import numpy as np
import pytest
from scipy.stats import binom

from euchre_agents.bots.bot import Bot
from euchre_agents.bots.parameters import load_parameters
from euchre_evaluation import Breakdown, evaluate, table_stats
from euchre_evaluation.matches.intervals import RunningSums

DEALS = 1000


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def sums_of(**columns):
    sums = RunningSums()
    sums.add(**columns)
    return sums


@pytest.mark.parametrize(
    ("estimate", "usual", "change"),
    [
        (lambda sums: sums.ratio("x", "ones", 1), 0, 1),
        (lambda sums: sums.ratio("x", "ones", 6), 0, -6),
        (lambda sums: sums.proportion("x", 4, 2), 0.5, 0.5),
        (lambda sums: sums.proportion("x", 4, 2), 1, -0.5),
    ],
)
def test_exact_coverage_of_a_rare_event(estimate, usual, change):
    """Each deal has the value `usual`, plus `change` if the event happens on it."""
    event_counts = np.arange(120)
    scale = 4 if usual else 1
    intervals = []
    for count in event_counts:
        values = usual + change * (np.arange(DEALS) < count)
        intervals.append(estimate(sums_of(x=scale * values, ones=np.ones(DEALS))).ci)
    low, high = np.transpose(intervals)
    event_rates = np.linspace(0.0001, 0.04, 800)[:, None]
    truths = usual + change * event_rates
    covered = (low <= truths) & (truths <= high)
    coverage_by_rate = (binom.pmf(event_counts, DEALS, event_rates) * covered).sum(1)
    assert coverage_by_rate.min() >= 0.94


def test_a_small_change_to_the_heuristic():
    shipped = load_parameters()
    changed = shipped | {"call_alone.first": shipped["call_alone.first"] + 10}
    agents = Bot("heuristic", changed), Bot("heuristic")
    truth = evaluate(*agents, hands=1_000_000, seed=10**6).points_per_hand
    results = (evaluate(*agents, hands=2000, seed=seed, threads=1) for seed in range(300))
    assert coverage((result.points_per_hand_ci for result in results), truth) >= 0.94


def test_rare_figures_of_a_table():
    truth = table_stats("heuristic", 20_000, seed=10**6).figures
    results = [table_stats("heuristic", 5, seed=seed, threads=1).figures for seed in range(300)]
    for name in ("thrown_in", "alone", "lone_march"):
        assert coverage((figures[name].ci for figures in results), truth[name].value) >= 0.94


def test_rare_kinds_of_hand_in_a_breakdown():
    def parts(hands, seed):
        watcher = Breakdown()
        evaluate("heuristic", "novice", hands=hands, seed=seed, threads=1, watchers=[watcher])
        return watcher.result().groups["by loners"]

    samples = [parts(40, seed) for seed in range(200)]
    for truth, *estimates in zip(parts(100_000, 10**6), *samples, strict=True):
        assert (
            coverage((part.points_per_hand_ci for part in estimates), truth.points_per_hand) >= 0.94
        )
    assert samples[0][-1].points_per_hand_ci == (0, 0)  # a hand thrown in pays nothing


def test_an_ordinary_interval_is_hardly_wider_than_students():
    points = np.random.default_rng(0).choice([-3, -1, 0, 0, 1, 3], 5000)
    interval = sums_of(points=points, hands=np.ones(5000)).ratio("points", "hands", 6).ci
    assert np.ptp(interval) / 2 == pytest.approx(1.96 * points.std() / 5000**0.5, rel=0.01)
