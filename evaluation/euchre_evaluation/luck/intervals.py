"""The 95% intervals of luck-adjusted points, in a match and over a player's recorded games.

Most hands have a gain near zero, and a blunder is rare and costly. A sample without one would look
far more exact than it is, so each variance includes pseudo-observations of a blunder.
"""

from collections.abc import Sequence

import numpy as np

from euchre_env.core.rules import Rules
from euchre_env.core.state import TEAMS
from euchre_evaluation.matches.hands import blunder_allowance, max_hand_points
from euchre_evaluation.matches.intervals import (
    PSEUDO_OBSERVATIONS,
    Estimate,
    RunningSums,
    t_critical_value,
)

# A wider interval, in points a hand, could not tell a team of `novice` from one of `champion`.
_WIDEST_USEFUL = 0.5


def adjusted_points(
    sums: RunningSums, name: str, rules: Rules, widening: float = 1, may_blunder: bool = True
) -> Estimate:
    """The points a hand of a column from `RunningSums.to_units`, given the column `hands`."""
    rare_change = blunder_allowance(rules) if may_blunder else 0
    points = sums.ratio_of_units(name, "hands", rare_change, widening)
    # The interval of a single sample would be unbounded.
    limit = max(TEAMS * max_hand_points(rules.lone_march_points), abs(points.value))
    return points.within(-limit, limit)


def mean_gain(gains: Sequence[float], rules: Rules) -> Estimate:
    """The points a hand of one or more hands' `gains`."""
    sums = RunningSums()
    sums.add(gains=RunningSums.to_units(np.array(gains)), hands=np.ones(len(gains)))
    return adjusted_points(sums, "gains", rules)


def gain_trend(by_game: Sequence[Sequence[float]], rules: Rules) -> Estimate:
    """The least-squares slope of the hands' gains against the numbers of their games."""
    numbers = [number for number, game in enumerate(by_game) for _ in game]
    gains = [gain for game in by_game for gain in game]
    (slope, _), covariance = np.polyfit(numbers, gains, 1, cov=True)
    # The pseudo-observations add as much to the variance of a hand as they do in `mean_gain`.
    added_to_hand = PSEUDO_OBSERVATIONS * blunder_allowance(rules) ** 2 / len(gains)
    variance = covariance[0, 0] + added_to_hand / (len(gains) * np.var(numbers))
    return Estimate.around(float(slope), t_critical_value(len(gains) - 2) * float(variance) ** 0.5)


def is_too_wide(points: Estimate) -> bool:
    """Whether an interval of points a hand tells neither their sign nor roughly their size."""
    low, high = points.ci
    return low <= 0 <= high and high - low > _WIDEST_USEFUL
