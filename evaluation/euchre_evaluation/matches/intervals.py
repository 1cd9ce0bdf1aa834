"""95% intervals from running sums, so that memory does not grow with the number of deals."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from euchre_env.core.state import Array

UPPER_QUANTILE = 0.975
Z = NormalDist().inv_cdf(UPPER_QUANTILE)
# A rare event's spread is not in a sample that happens to lack it. As in Wilson's interval,
# counting this many more keeps the coverage, and makes no odds once there are plenty.
UNSEEN_EVENTS = Z**2

_MIXTURE_HANDS = 500  # the confidence sequence is at its tightest after eight times as many

Interval = tuple[float, float]


def t_margin(error: float, degrees: float) -> float:
    """Half the width of Student's interval."""
    from scipy.special import stdtrit  # slow to import, and the judge needs only Z

    return float(stdtrit(degrees, UPPER_QUANTILE)) * error if degrees else math.inf


def widening_for_any_stop(hands: int) -> float:
    """So much wider, intervals hold at all lengths of a match at once: Robbins's normal mixture."""
    growth = 1 + hands / _MIXTURE_HANDS
    misses = 2 * (1 - UPPER_QUANTILE)
    return math.sqrt(growth / (growth - 1) * math.log(growth / misses**2)) / Z


class Estimate(NamedTuple):
    value: float
    ci: Interval

    @classmethod
    def around(cls, value: float, margin: float) -> "Estimate":
        return cls(value, (value - margin, value + margin))

    @property
    def margin(self) -> float:
        return (self.ci[1] - self.ci[0]) / 2

    def within(self, low: float, high: float) -> "Estimate":
        """With the interval cut to what is possible."""
        return Estimate(self.value, (max(self.ci[0], low), min(self.ci[1], high)))


class RunningSums:
    """Sums and cross products of whole-number columns, one row for each independent unit.

    Whole numbers add exactly, so no result depends on how the rows were batched.
    """

    def __init__(self) -> None:
        self.units = 0
        self._names: list[str] = []
        self._sums = self._products = np.zeros((), np.int64)

    def add(self, **columns: Array) -> None:
        self._names = list(columns)
        rows = np.array(list(columns.values()), np.int64)
        self.units += rows.shape[1]
        self._sums = self._sums + rows.sum(1)
        self._products = self._products + np.einsum("in,jn->ij", rows, rows)

    def total(self, name: str) -> int:
        return int(self._sums[self._names.index(name)])

    def covariance(self, first: str, second: str) -> float:
        product = int(self._products[self._names.index(first), self._names.index(second)])
        spread = self.units * product - self.total(first) * self.total(second)
        return spread / (self.units * max(self.units - 1, 1))

    def ratio(self, top: str, bottom: str, event: int, widening: float = 1) -> Estimate:
        """Total `top` over total `bottom`, with Student's interval by the delta method.

        `event` is how far one rare event can move `top`.
        """
        if self.total(bottom) == 0:
            return Estimate(0.0, (-math.inf, math.inf))
        ratio = self.total(top) / self.total(bottom)
        variance = self.covariance(top, top) - 2 * ratio * self.covariance(top, bottom)
        variance += ratio**2 * self.covariance(bottom, bottom)
        squares = max(variance, 0) * self.units + UNSEEN_EVENTS * event**2
        error = math.sqrt(squares) / self.total(bottom)
        return Estimate.around(ratio, widening * t_margin(error, self.units - 1))

    def share(self, name: str, most: int, event: int, widening: float = 1) -> Estimate:
        """The mean of a column that runs from 0 to `most`, as a fraction of `most`.

        The interval counts one extra unit at each extreme (Bonett and Price's adjustment), which
        keeps it honest when nearly every unit ends the same way. `event` is as in `ratio`.
        """
        units, mean = self.units, self.total(name) / self.units / most
        spread = self.covariance(name, name) * max(units - 1, 1) / most**2
        centre = (units * mean + 1) / (units + 2)
        adjusted = spread + units * mean**2 + 1 - (units + 2) * centre**2
        squares = max(adjusted, spread + UNSEEN_EVENTS * (event / most) ** 2)
        margin = widening * Z * math.sqrt(squares) / (units + 2)
        return Estimate(mean, (min(centre - margin, mean), max(centre + margin, mean))).within(0, 1)
