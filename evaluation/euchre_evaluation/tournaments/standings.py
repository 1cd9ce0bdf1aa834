"""The standings that follow from a tournament's matches."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from euchre_evaluation.matches.comparisons import gaps_to_best, paired_mean
from euchre_evaluation.matches.intervals import Estimate, Points
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.matches.tally import Tally
from euchre_evaluation.tournaments.result import CrossPlay, Standing


def round_robin_standings(matches: Sequence[MatchResult], names: Iterable[str]) -> list[Standing]:
    """The standings of two or more agents who have all played each other."""
    standings = []
    for name in names:
        results = []
        # The margins of matches on different deals add in quadrature. Two copies of one opponent
        # are met on the same deals, and those margins add up.
        margins_by_seed: dict[int, float] = defaultdict(float)
        for match in matches:
            is_a = match.agents["a"].name == name
            if is_a or match.agents["b"].name == name:
                results.append(match.points if is_a else match.points.negated())
                margins_by_seed[match.seed] += match.points.margin
        margin = math.hypot(*margins_by_seed.values()) / len(results)
        mean = Estimate.around(fmean(result.value for result in results), margin)
        standings.append(Standing(name, *(results[0] if len(results) == 1 else mean)))
    return standings


def paired_standings(matches_by_agent: Mapping[str, Sequence[Tally]]) -> list[Standing]:
    """The standings of one or more agents whose matches were all on the same deals."""
    gaps = gaps_to_best(list(matches_by_agent.values()))
    return [
        Standing(name, *_mean(matches), *gap)
        for (name, matches), gap in zip(matches_by_agent.items(), gaps, strict=True)
    ]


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
