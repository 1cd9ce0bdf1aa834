"""A sweep's results: means and differences, with intervals across training seeds."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from euchre_env.render.figures import signed
from euchre_env.render.report import LinePlot, Report, TextTable
from euchre_evaluation.matches.comparisons import paired_mean
from euchre_evaluation.matches.intervals import Estimate, Interval, t_critical_value
from euchre_evaluation.matches.names import short_names
from euchre_evaluation.matches.provenance import Result
from euchre_evaluation.matches.tally import Tally


class Rating(NamedTuple):
    tally: Tally
    reused: bool  # An earlier call played the match.


Ratings = Sequence[Rating]  # This holds one rating for each training seed.
HeldEqual = Literal["hands", "cpu_seconds"]


@dataclass(frozen=True)
class CurvePoint:
    """A variant's strength after some training. Intervals cover the seeds and the deals."""

    hands: int  # hands of training, as the mean over the runs
    cpu_seconds: float | None  # their mean CPU time, or None if a run did not record it
    points_per_hand: float
    points_per_hand_ci: Interval
    by_seed: list[float]  # the points a hand of each run
    hands_by_seed: list[int]
    cpu_seconds_by_seed: list[float | None]
    difference: float | None  # from the first variant, if that has a point to compare with
    difference_ci: Interval | None
    reused: int = field(default=0, compare=False)  # how many ratings an earlier call had played


@dataclass(frozen=True)
class Variant:
    """One combination of the varied settings, and its results."""

    name: str
    settings: dict[str, Any]  # only the varied ones
    runs: list[str]  # the folder of each run
    curve: list[CurvePoint]  # at the points that all its runs reached
    final: CurvePoint  # the finished runs

    @property
    def whole_curve(self) -> list[CurvePoint]:
        """The snapshots before the end of training, and then the finished runs."""
        earlier = [point for point in self.curve if point.hands < self.final.hands]
        return [*earlier, self.final]


@dataclass(frozen=True, kw_only=True)
class Sweep(Result):
    """The results of a sweep. The first variant is the baseline for the others.

    With `minutes` alone, the points of the curves lie at equal fractions of the CPU time. With
    `hands` or `keep_every`, they lie at equal numbers of hands. Under `minutes` the curves then
    differ in length, but the finished runs are still compared at equal CPU time.

    A run keeps its snapshot at the end of the round in which a point falls due, so `cpu_seconds` is
    slightly past that point.
    """

    training_seeds: list[int]
    rating_hands: int
    held_equal: HeldEqual  # what the points of the curves are compared at
    variants: list[Variant]

    @property
    def caption(self) -> str:
        """A line that says what the figures are."""
        seeds = len(self.training_seeds)
        return f"Against {self.agents['against'].name}; 95% intervals across {seeds} training seeds"

    def report(self) -> Report:
        any_reused = any(variant.final.reused for variant in self.variants)
        header = [
            "variant",
            "hands",
            "CPU seconds",
            "points a hand",
            "against the first",
            "by seed",
        ]
        if any_reused:
            header.append("ratings reused")
        rows = []
        for variant in self.variants:
            final = variant.final
            mean = signed(final.points_per_hand, final.points_per_hand_ci)
            difference = ""
            if final.difference is not None and final.difference_ci is not None:
                difference = signed(final.difference, final.difference_ci)
            by_seed = " ".join(map(signed, final.by_seed))
            cpu_seconds = "-" if final.cpu_seconds is None else f"{final.cpu_seconds:,.1f}"
            row = [variant.name, f"{final.hands:,}", cpu_seconds, mean, difference, by_seed]
            if any_reused:
                row.append(f"{final.reused} of {len(final.by_seed)}")
            rows.append(row)
        deals = f"on {self.rating_hands:,} hands of seed {self.seed}"
        return [TextTable(header, rows), "", f"{self.caption}, {deals}.", learning_curves(self)]


def learning_curves(result: Sweep) -> LinePlot:
    """The curves and their intervals, against what the sweep held equal."""
    short = short_names(variant.name for variant in result.variants)
    series = {
        short[variant.name]: [
            (_position(point, result.held_equal), point.points_per_hand, point.points_per_hand_ci)
            for point in variant.whole_curve
        ]
        for variant in result.variants
    }
    unit = "hands" if result.held_equal == "hands" else "CPU minutes"
    return LinePlot(series, f"{unit} of training", "points a hand", result.caption)


def _position(point: CurvePoint, held_equal: HeldEqual) -> float:
    """Return a point's place on the x axis, in hands or in CPU minutes."""
    if held_equal == "hands":
        return point.hands
    assert point.cpu_seconds is not None
    return point.cpu_seconds / 60


def curve_point(
    hands: list[int], cpu_seconds: list[float | None], ratings: Ratings, baseline: Ratings | None
) -> CurvePoint:
    """Summarize the ratings of a variant's runs at one point, and compare them with a baseline."""
    tallies = [rating.tally for rating in ratings]
    mean = across_seeds(tallies)
    difference = None
    if baseline:
        difference = across_seeds(tallies, minus=[rating.tally for rating in baseline])
    recorded = [seconds for seconds in cpu_seconds if seconds is not None]
    return CurvePoint(
        hands=round(statistics.fmean(hands)),
        cpu_seconds=statistics.fmean(recorded) if recorded == cpu_seconds else None,
        points_per_hand=mean.value,
        points_per_hand_ci=mean.ci,
        by_seed=_points_per_hand(tallies),
        hands_by_seed=hands,
        cpu_seconds_by_seed=cpu_seconds,
        difference=difference.value if difference else None,
        difference_ci=difference.ci if difference else None,
        reused=sum(rating.reused for rating in ratings),
    )


def across_seeds(tallies: Sequence[Tally], minus: Sequence[Tally] = ()) -> Estimate:
    """Estimate a mean over seeds with Student's interval, or a difference of two with Welch's.

    All runs are rated on the same deals, so the spread between seeds leaves out the luck of those
    deals. Its margin is added in quadrature.
    """
    groups = [tallies, minus] if minus else [tallies]
    variance = 0.0
    satterthwaite_sum = 0.0
    for group in groups:
        variance_of_mean = statistics.variance(_points_per_hand(group)) / len(group)
        variance += variance_of_mean
        satterthwaite_sum += variance_of_mean**2 / (len(group) - 1)
    # This is the Welch-Satterthwaite equation. For one group it gives its size minus one.
    degrees_of_freedom = variance**2 / satterthwaite_sum if variance else 1
    seeds_margin = t_critical_value(degrees_of_freedom) * math.sqrt(variance)
    over_deals = paired_mean(tallies, minus)
    return Estimate.around(over_deals.value, math.hypot(seeds_margin, over_deals.margin))


def _points_per_hand(tallies: Sequence[Tally]) -> list[float]:
    return [tally.result.points_per_hand for tally in tallies]
