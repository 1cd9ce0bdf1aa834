"""What a sweep shows: means and differences, with intervals across training seeds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import variance
from typing import Any

from euchre_evaluation.matches.intervals import Estimate, Interval, t_margin
from euchre_evaluation.matches.provenance import Result
from euchre_evaluation.matches.result_cache import Entry, paired_mean

Ratings = Sequence[Entry]  # one for each training seed


@dataclass(frozen=True)
class CurvePoint:
    """One variant after so many hands. Its intervals cover the training seeds and the deals."""

    hands: int
    points_per_hand: float
    points_per_hand_ci: Interval
    by_seed: list[float]
    difference: float | None  # from the first variant, where that has a point to compare
    difference_ci: Interval | None


@dataclass(frozen=True)
class Variant:
    """One choice of the varied settings."""

    name: str
    settings: dict[str, Any]
    runs: list[str]  # their folders
    curve: list[CurvePoint]  # at the hand counts that all its runs reached
    final: CurvePoint  # the finished runs, at their mean number of hands


@dataclass(frozen=True, kw_only=True)
class Sweep(Result):
    """A sweep's variants, the first of which the others are compared with."""

    training_seeds: list[int]
    rating_hands: int
    variants: list[Variant]


def curve_of(ratings: Mapping[int, Ratings], first: Mapping[int, Ratings]) -> list[CurvePoint]:
    return [point_of(hands, own, first.get(hands)) for hands, own in ratings.items()]


def point_of(hands: int, own: Ratings, first: Ratings | None) -> CurvePoint:
    difference = across_seeds(own, first) if first and first is not own else (None, None)
    return CurvePoint(hands, *across_seeds(own), _points(own), *difference)


def across_seeds(ratings: Ratings, less: Ratings = ()) -> Estimate:
    """Student's interval for a mean, or Welch's for a difference.

    All seeds are rated on the same deals, so their spread lacks the luck of those, which is added.
    """
    groups = [group for group in (ratings, less) if group]
    parts = [(variance(_points(group)) / len(group), len(group) - 1) for group in groups]
    total, of_deals = sum(part for part, _ in parts), paired_mean(ratings, less)
    degrees = total**2 / sum(part**2 / count for part, count in parts) if total else 1
    of_seeds = t_margin(math.sqrt(total), degrees)
    return Estimate.around(of_deals.value, math.hypot(of_seeds, of_deals.margin))


def _points(ratings: Ratings) -> list[float]:
    return [entry.match.points_per_hand for entry in ratings]
