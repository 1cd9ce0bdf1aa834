"""95% confidence intervals, computed from running sums so that memory does not grow with a match.

- A ratio of two totals, such as points a hand, gets Student's t interval with a standard error
  from the delta method. This is the ratio estimator of Cochran (1977), "Sampling Techniques".
- A win rate gets the adjusted Wald interval for paired outcomes of Bonett and Price (2012).
- A match that may stop early gets a confidence sequence: the normal mixture of Robbins (1970),
  "Statistical methods related to the law of the iterated logarithm".
"""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from euchre_env.core.state import Array

UPPER_QUANTILE = 0.975
Z = NormalDist().inv_cdf(UPPER_QUANTILE)

# A small sample may contain no rare outcome at all, which would make its interval too narrow. Like
# the interval of Wilson (1927), ours add z² = 3.84 pseudo-observations of the rare outcome.
PSEUDO_OBSERVATIONS = Z**2

# This scales the mixture's prior. The confidence sequence is tightest, relative to the fixed-length
# interval, after about `8 * _MIXTURE_HANDS` hands.
_MIXTURE_HANDS = 500

_UNITS_PER_POINT = 4096  # Fractions of a point are summed as whole numbers of these units.

Interval = tuple[float, float]


def t_critical_value(degrees_of_freedom: float, comparisons: int = 1) -> float:
    """Return the half-width of Student's interval, in standard errors.

    Bonferroni's correction makes a number of intervals, `comparisons`, all hold at once.
    """
    # SciPy is slow to import, and some commands need only Z.
    from scipy.special import stdtrit

    if degrees_of_freedom == 0:
        return math.inf
    tail = (1 - UPPER_QUANTILE) / comparisons
    return float(stdtrit(degrees_of_freedom, 1 - tail))


def sum_margin(
    squared_residuals: ArrayLike, samples: int, rare_change: float, comparisons: int = 1
) -> Array:
    """Return the half-width of Student's interval for a sum of independent `samples`.

    `squared_residuals` is the sum of their squared deviations, or an array of such sums.
    `rare_change` is how far a rare outcome that the samples missed would move the sum.
    """
    degrees_of_freedom = samples - 1
    if degrees_of_freedom == 0:
        return np.full(np.shape(squared_residuals), math.inf)
    observed = np.asarray(squared_residuals) * samples / degrees_of_freedom
    variance = observed + PSEUDO_OBSERVATIONS * rare_change**2
    margin: Array = t_critical_value(degrees_of_freedom, comparisons) * np.sqrt(variance)
    return margin


def confidence_sequence_factor(hands: int) -> float:
    """Return the factor that widens an interval so that it holds at every length of a match.

    With `r = 1 + hands / _MIXTURE_HANDS` and the error rate `alpha`, the normal mixture's boundary
    lies `sqrt(r / (r - 1) * log(r / alpha²))` standard errors from the estimate.
    """
    growth = 1 + hands / _MIXTURE_HANDS
    alpha = 2 * (1 - UPPER_QUANTILE)
    boundary = math.sqrt(growth / (growth - 1) * math.log(growth / alpha**2))
    return boundary / Z


class Estimate(NamedTuple):
    """A point estimate and its 95% confidence interval."""

    value: float
    ci: Interval

    @classmethod
    def around(cls, value: float, margin: float) -> "Estimate":
        return cls(value, (value - margin, value + margin))

    @property
    def margin(self) -> float:
        """Half the width of the interval."""
        low, high = self.ci
        return (high - low) / 2

    def negated(self) -> "Estimate":
        low, high = self.ci
        # Subtracting from zero never gives -0.0.
        return Estimate(0.0 - self.value, (0.0 - high, 0.0 - low))

    def within(self, low: float, high: float) -> "Estimate":
        """Return the estimate with its interval clipped to the values that are possible."""
        return Estimate(self.value, (max(self.ci[0], low), min(self.ci[1], high)))


@dataclass(frozen=True)
class Points:
    """Points a hand and their 95% interval, under the names that they have in JSON."""

    points_per_hand: float
    points_per_hand_ci: Interval

    @property
    def estimate(self) -> Estimate:
        """The points a hand and their interval, as a pair."""
        return Estimate(self.points_per_hand, self.points_per_hand_ci)


class RunningSums:
    """The sums and cross products of named integer columns.

    Each row is one independent sample, such as one game played at both tables of a match. Integers
    add exactly, so no result depends on how the rows were batched.
    """

    def __init__(self) -> None:
        self.samples = 0
        self._names: list[str] = []
        # The first `add` broadcasts these to `[columns]` and `[columns, columns]`.
        self._sums = np.zeros((), np.int64)
        self._products = np.zeros((), np.int64)

    def add(self, **columns: Array) -> None:
        """Add a batch. Each column is `[samples]`, and every call names them in the same order."""
        self._names = list(columns)
        values = np.array(list(columns.values()), np.int64)
        self.samples += values.shape[1]
        self._sums = self._sums + values.sum(1)
        # Python's integers cannot overflow, however long the match.
        self._products = self._products + np.einsum("in,jn->ij", values, values).astype(object)

    @staticmethod
    def to_units(points: Array) -> Array:
        """Round fractional points to integers that `add` takes and `ratio_of_units` reads."""
        return (points * _UNITS_PER_POINT).round().astype(np.int64)

    def total(self, name: str) -> int:
        return int(self._sums[self._names.index(name)])

    def covariance(self, first: str, second: str) -> float:
        """Return the unbiased sample covariance of two columns."""
        product = int(self._products[self._names.index(first), self._names.index(second)])
        numerator = self.samples * product - self.total(first) * self.total(second)
        return numerator / (self.samples * max(self.samples - 1, 1))

    def ratio(
        self, numerator: str, denominator: str, rare_change: float, widening: float = 1
    ) -> Estimate:
        """Estimate the ratio of two columns' totals, with Student's interval.

        By the delta method, the ratio's error is the sum of the residuals
        `numerator - ratio * denominator`, divided by the denominator's total. `rare_change` is how
        far one rare outcome can move the numerator. The margin is multiplied by `widening`.
        """
        denominator_total = self.total(denominator)
        if denominator_total == 0:
            return Estimate(0.0, (-math.inf, math.inf))
        ratio = self.total(numerator) / denominator_total
        residual_variance = (
            self.covariance(numerator, numerator)
            - 2 * ratio * self.covariance(numerator, denominator)
            + ratio**2 * self.covariance(denominator, denominator)
        )
        squared_residuals = max(residual_variance, 0) * (self.samples - 1)
        margin = float(sum_margin(squared_residuals, self.samples, rare_change))
        return Estimate.around(ratio, widening * margin / denominator_total)

    def ratio_of_units(
        self, numerator: str, denominator: str, rare_change: float, widening: float = 1
    ) -> Estimate:
        """`ratio` for a numerator from `to_units`. `rare_change` and the result are in points."""
        in_units = self.ratio(numerator, denominator, rare_change * _UNITS_PER_POINT, widening)
        low, high = in_units.ci
        interval = (low / _UNITS_PER_POINT, high / _UNITS_PER_POINT)
        return Estimate(in_units.value / _UNITS_PER_POINT, interval)

    def variance_of_units(self, name: str) -> float:
        """The sample variance, in points squared, of a column from `to_units`."""
        return self.covariance(name, name) / _UNITS_PER_POINT**2

    def proportion(
        self, name: str, maximum: int, rare_change: int, widening: float = 1
    ) -> Estimate:
        """Estimate the mean of a column that runs from 0 to `maximum`, as a fraction of that.

        Bonett and Price's adjustment adds one sample at each extreme, which keeps the coverage when
        nearly all samples are equal. `rare_change` and `widening` are as in `ratio`.
        """
        samples = self.samples
        mean = self.total(name) / samples / maximum
        squared_deviations = self.covariance(name, name) * max(samples - 1, 1) / maximum**2

        # The two added samples are a 0 and a 1, so they add 1 to the sum and to the sum of squares.
        adjusted_samples = samples + 2
        centre = (samples * mean + 1) / adjusted_samples
        sum_of_squares = squared_deviations + samples * mean**2 + 1
        adjusted_deviations = sum_of_squares - adjusted_samples * centre**2

        # If the mean is near one half, the two added samples add less variance than the
        # pseudo-observations of a rare outcome would. The larger of the two is used.
        pseudo_squares = PSEUDO_OBSERVATIONS * (rare_change / maximum) ** 2
        squares = max(adjusted_deviations, squared_deviations + pseudo_squares)
        margin = widening * Z * math.sqrt(squares) / adjusted_samples
        low = min(centre - margin, mean)
        high = max(centre + margin, mean)
        return Estimate(mean, (low, high)).within(0, 1)
