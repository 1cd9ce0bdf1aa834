"""Comparing matches that were played on the same deals, by the method of common random numbers.

The luck of a deal moves all such matches together, so their differences are less noisy than the
matches are. To measure that, each match keeps its totals for up to 100 blocks of boards. A board is
one game or single hand, played at both tables. The blocks are independent samples, as in the method
of batch means.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from euchre_env.core.state import Array
from euchre_evaluation.matches.duplicate import Boards
from euchre_evaluation.matches.hands import largest_swing, max_hand_points, sum_by_row
from euchre_evaluation.matches.intervals import PSEUDO_OBSERVATIONS, Estimate, t_critical_value
from euchre_evaluation.matches.match import Watcher
from euchre_evaluation.matches.results import MatchResult

MAX_BLOCKS = 100


@dataclass(frozen=True)
class BlockedMatch:
    """A match with its totals by block. Board `n` is in block `n % blocks`."""

    match: MatchResult
    points: list[int]  # A's points minus B's
    hands: list[int]


def block_count(boards: int) -> int:
    return min(MAX_BLOCKS, boards)


class BlockTotals(Watcher):
    """Adds up the points and the hands of each block, given the match's number of `boards`."""

    def __init__(self, boards: int) -> None:
        self.points = np.zeros(block_count(boards), np.int64)
        self.hands = np.zeros(block_count(boards), np.int64)

    def with_match(self, match: MatchResult) -> BlockedMatch:
        """Return the match that was watched, with its totals."""
        return BlockedMatch(match, self.points.tolist(), self.hands.tolist())

    def see(self, boards: Boards) -> None:
        count = len(self.points)
        blocks = (boards.first + np.arange(len(boards.points))) % count
        self.points += sum_by_row(blocks, boards.points.sum(1), count)
        self.hands += sum_by_row(blocks, boards.hands.sum(1), count)


def paired_mean(matches: Sequence[BlockedMatch], minus: Sequence[BlockedMatch] = ()) -> Estimate:
    """Estimate the mean points a hand of `matches`, less that of the matches in `minus`."""
    mean, residuals = _mean_and_residuals(matches)
    if minus:
        other_mean, other_residuals = _mean_and_residuals(minus)
        mean -= other_mean
        residuals = residuals - other_residuals
    all_matches = [*matches, *minus]
    margin = float(_margins(residuals @ residuals, all_matches))
    limit = _largest_difference(all_matches)
    return Estimate.around(mean, margin).within(-limit, limit)


def gaps_to_best(matches_by_agent: Sequence[Sequence[BlockedMatch]]) -> list[Estimate]:
    """Estimate how far each agent's mean is below the best agent's, in points a hand.

    The agent with the highest estimate may only have been lucky, so the intervals do not assume
    that it is the best. They are the multiple comparisons with the best of Edwards and Hsu (1983).
    With 95% probability, the comparisons of the truly best agent with all the others hold at once.
    That agent is then among those whom nobody clearly beats, so each gap lies within the range of
    the comparisons with those unbeaten agents. Bonferroni's critical value stands in for Dunnett's,
    because the agents' errors have unequal correlations.
    """
    agents = len(matches_by_agent)
    if agents == 1:
        return [Estimate(0.0, (0.0, 0.0))]
    summaries = [_mean_and_residuals(matches) for matches in matches_by_agent]
    means = np.array([mean for mean, _ in summaries])  # [agents]
    residuals = np.array([row for _, row in summaries])  # [agents, blocks]
    all_matches = [match for matches in matches_by_agent for match in matches]

    # In these `[agents, agents]` arrays, an element compares its row's agent with its column's.
    leads = means[:, None] - means
    sums_of_squares = np.array([((residuals - row) ** 2).sum(1) for row in residuals])
    margins = _margins(sums_of_squares, all_matches, comparisons=agents - 1)
    np.fill_diagonal(margins, 0)

    may_be_best = (leads + margins >= 0).all(1)
    limit = _largest_difference(all_matches)
    lows = (leads - margins)[may_be_best].min(0).clip(0, limit)
    highs = (leads + margins)[may_be_best].max(0).clip(0, limit)
    gaps = means.max() - means
    return [
        Estimate(float(gap), (float(low), float(high)))
        for gap, low, high in zip(gaps, lows, highs, strict=True)
    ]


def _mean_and_residuals(matches: Sequence[BlockedMatch]) -> tuple[float, Array]:
    """Return the matches' mean points a hand, and the delta method's `[blocks]` residuals.

    Each residual is divided by its match's number of hands, and averaged over the matches. The sum
    of their squares then estimates the variance of the mean.
    """
    weight = 1 / len(matches)
    mean = 0.0
    mean_residuals = np.zeros(len(matches[0].points))
    for blocked in matches:
        points_per_hand = blocked.match.points_per_hand
        residuals = np.array(blocked.points) - points_per_hand * np.array(blocked.hands)
        mean += weight * points_per_hand
        mean_residuals += weight * residuals / blocked.match.hands
    return mean, mean_residuals


def _margins(sum_of_squares: Array, matches: list[BlockedMatch], comparisons: int = 1) -> Array:
    """Turn sums of the blocks' squared residuals into half-widths of Student's intervals."""
    blocks = len(matches[0].points)
    degrees_of_freedom = blocks - 1
    if degrees_of_freedom == 0:
        return np.full(np.shape(sum_of_squares), math.inf)
    fewest_hands = min(blocked.match.hands for blocked in matches)
    rare_change = largest_swing(matches[0].match.rules) / fewest_hands
    variance = sum_of_squares * blocks / degrees_of_freedom + PSEUDO_OBSERVATIONS * rare_change**2
    margins: Array = t_critical_value(degrees_of_freedom, comparisons) * np.sqrt(variance)
    return margins


def _largest_difference(matches: list[BlockedMatch]) -> int:
    """Return the most by which two results in points a hand can differ."""
    return 2 * max_hand_points(matches[0].match.rules.lone_march_points)
