"""Intervals keep their coverage in small samples and for rare events."""

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.adversaries import ColourBlind, LonerPasser
from benchmarks.luck_coverage import Person, Team, resampled_coverage
from euchre_agents.bots.bot import Bot
from euchre_agents.bots.parameters import load_parameters
from euchre_env import Rules
from euchre_evaluation import Breakdown, evaluate, table_stats
from euchre_evaluation.luck.intervals import mean_gain
from euchre_evaluation.matches.hands import largest_swing
from euchre_evaluation.matches.intervals import RunningSums

DEALS = 1000


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def sums_of(**columns):
    sums = RunningSums()
    sums.add(**columns)
    return sums


def worst_coverage(interval_of, usual, change):
    """The exact coverage at the worst rate of a rare event.

    Each deal has the value `usual`, plus `change` if the event happens on it.
    """
    event_counts = np.arange(120)
    samples = (usual + change * (np.arange(DEALS) < count) for count in event_counts)
    low, high = np.transpose(list(map(interval_of, samples)))
    event_rates = np.linspace(0.0001, 0.04, 800)[:, None]
    truths = usual + change * event_rates
    covered = (low <= truths) & (truths <= high)
    return (binom.pmf(event_counts, DEALS, event_rates) * covered).sum(1).min()


def ratio_interval(values, rare_change):
    return sums_of(x=values, ones=np.ones(DEALS)).ratio("x", "ones", rare_change).ci


def test_exact_coverage_of_a_rare_kind_of_hand():
    assert worst_coverage(lambda values: ratio_interval(values, 1), 0, 1) >= 0.94


@pytest.mark.parametrize(("usual", "change"), [(0.5, 0.5), (1, -0.5)])
def test_exact_coverage_of_a_rare_win_or_loss(usual, change):
    def interval_of(values):
        return sums_of(x=4 * values).proportion("x", 4, 2).ci

    assert worst_coverage(interval_of, usual, change) >= 0.94


@pytest.mark.parametrize(
    ("rules", "cost"),
    [(Rules(), 4 + 2), (Rules(lone_march_points=10), 10 + 2), (Rules(defend_alone=True), 4 + 4)],
)
def test_exact_coverage_of_a_player_who_turns_a_few_lone_marches_into_euchres(rules, cost):
    plain = worst_coverage(lambda values: ratio_interval(values, largest_swing(rules)), 0, -cost)
    assert plain >= 0.94
    # A higher coverage would cost every other player a wider interval.
    assert 0.93 <= worst_coverage(lambda gains: mean_gain(gains, rules).ci, 0, -cost) < 0.94


@pytest.mark.parametrize("kind", [Team, Person])
@pytest.mark.parametrize(
    ("agent", "rules"), [(ColourBlind, Rules()), (LonerPasser, Rules(lone_march_points=10))]
)
def test_a_luck_adjusted_interval_covers_a_rare_blunder_at_every_size(kind, agent, rules):
    sizes = [12, 50, 140, 220, 260, 300, 340, 400, 600, 1400]
    by_size = resampled_coverage(kind(agent(), rules), 10_000, sizes, matches=600, seed=0)
    assert by_size.min() >= 0.93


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
