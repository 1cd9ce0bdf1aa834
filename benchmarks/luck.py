"""Checks luck-adjusted ratings against long matches."""

from collections.abc import Iterator
from time import process_time

import numpy as np

from benchmarks import SEED
from benchmarks.adversaries import ColourBlind, Gambler, LonerPasser, Signaller
from benchmarks.formatting import format_coverage, format_points, format_points_per_hand
from benchmarks.luck_coverage import Person, Team, resampled_coverage
from benchmarks.rows import Rows
from euchre_agents import AgentLike
from euchre_env import Rules
from euchre_evaluation import MatchResult, evaluate

SAVING_HANDS = 10_000
COVERAGE_MATCHES = 100
COVERAGE_HANDS = 100
TRUTH_HANDS = 400_000
# These are even numbers of hands, from one game up, each about 12% above the last.
SIZES = np.unique(2 * np.geomspace(5, 5000, 60).round().astype(int)).tolist()
SEARCH_MATCHES = 2000
CONFIRMING_MATCHES = 20_000
PLAYED_MATCHES = 1000
PLAYED_HANDS = 280  # Such a match has about two of the blunders, and often none.
BLUNDERER_HANDS = 100_000
BLUNDERER_TRUTH_HANDS = 4_000_000


def saving() -> Rows:
    """Compare the hands that each method needs for the same margin, against `heuristic`."""
    yield "rated", "luck-adjusted", "long match", "of duplicate's", "of the plain score's", "ms"
    for partner in (None, "heuristic"):
        for agent in ("champion", "club"):
            truth = long_match(agent, partner)
            start = process_time()
            adjusted = adjusted_match(agent, partner, SAVING_HANDS, SEED)
            milliseconds = 1000 * (process_time() - start) / SAVING_HANDS
            of_plain = 1 - adjusted.variance_saved
            of_duplicate = of_plain / (1 - truth.variance_saved)
            yield (
                f"one `{agent}`" if partner else f"two `{agent}`",
                format_points_per_hand(adjusted),
                format_points_per_hand(truth),
                f"{of_duplicate:.1%}",
                f"{of_plain:.1%}",
                f"{milliseconds:.1f}",
            )


def coverage() -> Rows:
    """Rate each agent in many short matches, and compare them with one long match."""
    yield "rated", "long match", "mean of the ratings", "intervals that cover"
    for label, agent, partner in coverage_cases():
        truth = long_match(agent, partner)
        seeds = range(SEED + 1, SEED + 1 + COVERAGE_MATCHES)
        results = [adjusted_match(agent, partner, COVERAGE_HANDS, seed) for seed in seeds]
        ratings = np.array([result.points_per_hand for result in results])
        intervals = [result.points_per_hand_ci for result in results]
        covered = format_coverage(intervals, truth.points_per_hand)
        margin = 1.96 * ratings.std(ddof=1) / COVERAGE_MATCHES**0.5
        mean = format_points(ratings.mean(), margin)
        yield label, format_points_per_hand(truth), mean, covered


def coverage_cases() -> Iterator[tuple[str, AgentLike, str | None]]:
    yield "strong: one `champion`", "champion", "heuristic"
    yield "weak: one `novice`", "novice", "heuristic"
    yield "two `random`", "random", None
    yield "two that go alone blindly at one bid in 200", Gambler(one_in=200), None
    yield "two with a bidding convention of their own", Signaller(), None


def worst_size() -> Rows:
    """Find the size at which a rare blunderer's interval covers least, and confirm it afresh."""
    yield "rated", "long match", "worst size", "covered there", f"played, {PLAYED_HANDS} hands"
    blunderers = {
        "names the wrong colour": (ColourBlind(), Rules()),
        "passes its best loners, worth 10": (LonerPasser(), Rules(lone_march_points=10)),
    }
    for label, (agent, rules) in blunderers.items():
        for rated in (Team(agent, rules), Person(agent, rules)):
            by_size = resampled_coverage(rated, BLUNDERER_HANDS, SIZES, SEARCH_MATCHES, SEED)
            worst = SIZES[by_size.argmin()]
            # The least of many noisy figures is too low, so other deals measure that size again.
            (covered,) = resampled_coverage(
                rated, BLUNDERER_HANDS, [worst], CONFIRMING_MATCHES, SEED - 2
            )
            truth = rated.truth(BLUNDERER_TRUTH_HANDS, SEED - 1)
            seeds = range(SEED + 1, SEED + 1 + PLAYED_MATCHES)
            intervals = (rated.interval(PLAYED_HANDS, seed) for seed in seeds)
            yield (
                f"a {type(rated).__name__.lower()} that {label}",
                f"{truth:+z.4f}",
                f"{worst:,} hands",
                f"{covered:.1%}",
                format_coverage(intervals, truth),
            )


def long_match(agent: AgentLike, partner: str | None) -> MatchResult:
    return evaluate(agent, "heuristic", partner_a=partner, hands=TRUTH_HANDS, seed=SEED - 1)


def adjusted_match(agent: AgentLike, partner: str | None, hands: int, seed: int) -> MatchResult:
    return evaluate(
        agent, "heuristic", partner_a=partner, hands=hands, seed=seed, luck_adjusted=True, threads=1
    )
