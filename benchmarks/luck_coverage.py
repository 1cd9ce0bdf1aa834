"""How often luck-adjusted intervals cover the truth, at every number of hands.

Rating thousands of matches of each size would take hours. So one long match is rated, and the short
ones are resampled from its boards. The worst size is then confirmed on fresh deals.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from euchre_agents import Agent, make
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_env import Rules
from euchre_env.core.state import TEAMS, Array
from euchre_env.core.state_arrays import new_tables
from euchre_evaluation import evaluate
from euchre_evaluation.luck.adjuster import ADJUSTED, LuckAdjuster
from euchre_evaluation.luck.intervals import adjusted_points, mean_gain
from euchre_evaluation.luck.known_table import KnownTable
from euchre_evaluation.matches.duplicate import play_batches
from euchre_evaluation.matches.intervals import Interval, RunningSums
from euchre_evaluation.matches.match import Match, Size

HEURISTIC = make("builtin:heuristic")
_BOARDS_AT_ONCE = 4096


@dataclass(frozen=True)
class Team:
    """An agent that plays both seats of a luck-adjusted match against `heuristic`."""

    agent: Agent
    rules: Rules
    hands_per_sample = TEAMS

    def samples(self, hands: int, seed: int) -> Array:
        """The adjusted points of each board, in the units of `RunningSums`."""
        match = Match(self.agent, HEURISTIC, Size.hands(hands), seed, self.rules)
        adjuster = LuckAdjuster(match, None, threads=1)
        batches = play_batches(match, _BOARDS_AT_ONCE, threads=1, keep_hands=True)
        return np.concatenate([adjuster.columns(boards)[ADJUSTED] for boards in batches])

    def interval(self, hands: int, seed: int) -> Interval:
        """The interval that a user gets."""
        options = {"hands": hands, "seed": seed, "rules": self.rules, "threads": 1}
        return evaluate(self.agent, HEURISTIC, luck_adjusted=True, **options).points_per_hand_ci

    def truth(self, hands: int, seed: int) -> float:
        """The points a hand in a plain match."""
        match = evaluate(self.agent, HEURISTIC, hands=hands, seed=seed, rules=self.rules)
        return match.points_per_hand


@dataclass(frozen=True)
class Person:
    """An agent that plays one seat beside three `heuristic`, and is rated as a review rates it."""

    agent: Agent
    rules: Rules
    hands_per_sample = 1

    def samples(self, hands: int, seed: int) -> Array:
        return RunningSums.to_units(self._gains(hands, seed))

    def interval(self, hands: int, seed: int) -> Interval:
        return mean_gain(self._gains(hands, seed).tolist(), self.rules).ci

    def truth(self, hands: int, seed: int) -> float:
        options = {"hands": hands, "seed": seed, "rules": self.rules}
        return evaluate(self.agent, HEURISTIC, partner_a=HEURISTIC, **options).points_per_hand

    def _gains(self, hands: int, seed: int) -> Array:
        tables = new_tables(seed, np.arange(hands), self.rules)
        Lineup([self.agent, HEURISTIC]).play(tables, same_seats([0, 1, 1, 1], hands))
        return KnownTable([None, HEURISTIC, HEURISTIC, HEURISTIC], HEURISTIC).gains(tables).sum(1)


def resampled_coverage(
    rated: Team | Person, long_hands: int, sizes: Sequence[int], matches: int, seed: int
) -> Array:
    """`[sizes]`: the fraction of `matches` of so many hands that cover the long match's rating.

    `sizes` are even and increasing. Each resampled match is read at all of them as it grows.
    """
    samples = rated.samples(long_hands, seed)
    counts = np.array(sizes) // rated.hands_per_sample

    def add(sums: RunningSums, points: Array) -> RunningSums:
        sums.add(points=points, hands=np.full(len(points), rated.hands_per_sample))
        return sums

    truth = adjusted_points(add(RunningSums(), samples), "points", rated.rules).value
    random = np.random.default_rng(seed)
    covered = np.zeros((matches, len(sizes)), bool)
    for match in range(matches):
        sums = RunningSums()
        parts = np.split(random.choice(samples, counts[-1]), counts[:-1])
        for column, part in enumerate(parts):
            low, high = adjusted_points(add(sums, part), "points", rated.rules).ci
            covered[match, column] = low <= truth <= high
    return covered.mean(0)
