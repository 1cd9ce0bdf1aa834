"""The standings that follow from a tournament's matches."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from euchre_evaluation.matches.comparisons import gaps_to_best, paired_mean
from euchre_evaluation.matches.intervals import Estimate, Points
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.matches.tally import Tally
from euchre_evaluation.tournaments.result import CrossPlay, Standing


def round_robin_standings(matches: Sequence[MatchResult], names: Iterable[str]) -> list[Standing]:
    """The standings of two or more agents who have all played each other, the best first."""
    # An agent's side in a match is 1 as A, -1 as B, and 0 if it did not play.
    sides = {name: [_side(name, match) for match in matches] for name in names}
    opponents = len(sides) - 1

    def mean(name: str) -> Estimate:
        if len(matches) == 1:
            return matches[0].points if sides[name] == [1] else matches[0].points.negated()
        return _weighted_sum(matches, [side / opponents for side in sides[name]])

    def lead(upper: str, lower: str) -> Estimate:
        # The match between the two counts twice, as what one gains there the other loses.
        pairs = zip(sides[upper], sides[lower], strict=True)
        return _weighted_sum(matches, [(own - other) / opponents for own, other in pairs])

    return _ranked([Standing(name, *mean(name)) for name in sides], lead)


def paired_standings(matches_by_agent: Mapping[str, Sequence[Tally]]) -> list[Standing]:
    """The standings of agents whose matches were all on the same deals, the best first."""
    gaps = gaps_to_best(list(matches_by_agent.values()))
    standings = [
        Standing(name, *_mean(matches), *gap)
        for (name, matches), gap in zip(matches_by_agent.items(), gaps, strict=True)
    ]

    def lead(upper: str, lower: str) -> Estimate:
        return paired_mean(matches_by_agent[upper], minus=matches_by_agent[lower])

    return _ranked(standings, lead)


def summarize_cross_play(
    cells: Mapping[str, Mapping[str, Sequence[Tally]]],
) -> tuple[CrossPlay, list[Standing]]:
    """`cells[agent][partner]` has that team's match against each opponent."""
    with_itself = {name: row[name] for name, row in cells.items()}
    with_others = {
        name: [match for partner in row if partner != name for match in row[partner]]
        for name, row in cells.items()
    }
    diagonal = [match for matches in with_itself.values() for match in matches]
    others = [match for matches in with_others.values() for match in matches]
    cross_play = CrossPlay(
        matrix={
            name: {partner: Points(*_mean(matches)) for partner, matches in row.items()}
            for name, row in cells.items()
        },
        self_play=Points(*paired_mean(diagonal)),
        cross_play=Points(*paired_mean(others)),
        gap=Points(*paired_mean(diagonal, minus=others)),
        gaps={name: Points(*paired_mean(with_itself[name], with_others[name])) for name in cells},
    )
    return cross_play, paired_standings(with_others)


def _mean(matches: Sequence[Tally]) -> Estimate:
    """The mean of one match is that match's result, so it has the same interval."""
    return matches[0].result.points if len(matches) == 1 else paired_mean(matches)


def _ranked(standings: list[Standing], lead: Callable[[str, str], Estimate]) -> list[Standing]:
    """Sort the standings, and give each but the last its `lead` over the next."""
    in_order = sorted(standings, key=lambda standing: -standing.points_per_hand)
    ranked = []
    for upper, lower in pairwise(in_order):
        value, interval = lead(upper.agent, lower.agent)
        ranked.append(replace(upper, lead=value, lead_ci=interval))
    return [*ranked, in_order[-1]]


def _side(name: str, match: MatchResult) -> int:
    return (match.agents["a"].name == name) - (match.agents["b"].name == name)


def _weighted_sum(matches: Sequence[MatchResult], weights: Sequence[float]) -> Estimate:
    """The margins of matches on different deals add in quadrature.

    Two copies of one agent meet an opponent on the same deals, and those margins add up.
    """
    terms = []
    margins_by_seed: dict[int, float] = defaultdict(float)
    for match, weight in zip(matches, weights, strict=True):
        terms.append(weight * match.points_per_hand)
        margins_by_seed[match.seed] += abs(weight) * match.points.margin
    return Estimate.around(math.fsum(terms), math.hypot(*margins_by_seed.values()))
