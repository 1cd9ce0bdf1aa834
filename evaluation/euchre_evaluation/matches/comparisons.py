"""Comparing matches that were played on the same deals, by the method of common random numbers.

The luck of a deal moves all such matches together, so their differences are less noisy than the
matches are. The tallies' blocks measure that. They are independent samples, as in the method of
batch means.
"""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from euchre_env.core.state import Array
from euchre_evaluation.matches.hands import largest_swing, max_hand_points
from euchre_evaluation.matches.intervals import Estimate, sum_margin
from euchre_evaluation.matches.tally import Tally


def paired_mean(tallies: Sequence[Tally], minus: Sequence[Tally] = ()) -> Estimate:
    """Estimate the mean points a hand of `tallies`, less that of those in `minus`."""
    mean, residuals = _mean_and_residuals(tallies)
    if minus:
        other_mean, other_residuals = _mean_and_residuals(minus)
        mean -= other_mean
        residuals = residuals - other_residuals
    all_tallies = [*tallies, *minus]
    margin = float(_margins(residuals @ residuals, all_tallies))
    limit = _largest_difference(all_tallies)
    return Estimate.around(mean, margin).within(-limit, limit)


def gaps_to_best(tallies_by_agent: Sequence[Sequence[Tally]]) -> list[Estimate]:
    """Estimate how far each agent's mean is below the best agent's, in points a hand.

    The agent with the highest estimate may only have been lucky, so the intervals do not assume
    that it is the best. They are the multiple comparisons with the best of Edwards and Hsu (1983).
    With 95% probability, the comparisons of the truly best agent with all the others hold at once.
    That agent is then among those whom nobody clearly beats, so each gap lies within the range of
    the comparisons with those unbeaten agents. Bonferroni's critical value stands in for Dunnett's,
    because the agents' errors have unequal correlations.
    """
    agents = len(tallies_by_agent)
    if agents == 1:
        return [Estimate(0.0, (0.0, 0.0))]
    summaries = [_mean_and_residuals(tallies) for tallies in tallies_by_agent]
    means = np.array([mean for mean, _ in summaries])  # [agents]
    residuals = np.array([row for _, row in summaries])  # [agents, blocks]
    all_tallies = [tally for tallies in tallies_by_agent for tally in tallies]

    # In these `[agents, agents]` arrays, an element compares its row's agent with its column's.
    leads = means[:, None] - means
    sums_of_squares = np.array([((residuals - row) ** 2).sum(1) for row in residuals])
    margins = _margins(sums_of_squares, all_tallies, comparisons=agents - 1)
    np.fill_diagonal(margins, 0)

    may_be_best = (leads + margins >= 0).all(1)
    limit = _largest_difference(all_tallies)
    lows = (leads - margins)[may_be_best].min(0).clip(0, limit)
    highs = (leads + margins)[may_be_best].max(0).clip(0, limit)
    gaps = means.max() - means
    return [
        Estimate(float(gap), (float(low), float(high)))
        for gap, low, high in zip(gaps, lows, highs, strict=True)
    ]


def _mean_and_residuals(tallies: Sequence[Tally]) -> tuple[float, Array]:
    """Return the matches' mean points a hand, and the error that each block adds to that mean."""
    mean = fmean(tally.result.points_per_hand for tally in tallies)
    return mean, np.mean([tally.residuals() for tally in tallies], 0)


def _margins(squared_residuals: Array, tallies: list[Tally], comparisons: int = 1) -> Array:
    blocks = len(tallies[0].points)
    fewest_hands = min(tally.result.hands for tally in tallies)
    rare_change = largest_swing(tallies[0].result.rules) / fewest_hands
    return sum_margin(squared_residuals, blocks, rare_change, comparisons)


def _largest_difference(tallies: list[Tally]) -> int:
    """Return the most by which two results in points a hand can differ."""
    return 2 * max_hand_points(tallies[0].result.rules.lone_march_points)
