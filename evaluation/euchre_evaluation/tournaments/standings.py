"""A tournament's result, and the standings that follow from its matches."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from euchre_env.errors import EuchreError
from euchre_env.render.report import Report
from euchre_evaluation.matches.intervals import Estimate, Interval, Points
from euchre_evaluation.matches.paired import BlockedMatch, gaps_to_best, paired_mean
from euchre_evaluation.matches.provenance import Result
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.tournaments.entrants import Disqualification
from euchre_evaluation.tournaments.report import tournament_report


@dataclass(frozen=True)
class Standing:
    """An agent's mean points a hand over its opponents, or in cross-play over the other agents."""

    agent: str
    points_per_hand: float
    points_per_hand_ci: Interval
    behind: float | None = None  # the gap to the best agent; None in a round robin
    behind_ci: Interval | None = None  # All agents' intervals hold at once.
    # These are the opponents, or in cross-play the partners, whose matches came from the file.
    reused: list[str] = field(default_factory=list, compare=False)
    # This is None if the agent failed while it was being timed.
    seconds_per_decision: float | None = field(default=None, compare=False)


@dataclass(frozen=True)
class CrossPlay:
    """How the agents do as each other's partners, in points a hand against the fixed opponents."""

    matrix: dict[str, dict[str, Points]]  # by agent and partner; it is symmetric
    self_play: Points  # the mean of the diagonal
    cross_play: Points  # the mean of the other cells
    gap: Points  # self-play less cross-play
    gaps: dict[str, Points]  # each agent's self-play less its mean beside the others


@dataclass(frozen=True, kw_only=True)
class Tournament(Result):
    """The standings and the matches of a tournament."""

    standings: list[Standing]  # the best first
    matches: list[MatchResult]
    against: list[str]  # the fixed opponents; empty in a round robin
    disqualified: list[Disqualification]  # They are in no standing and no match.
    cross_play: CrossPlay | None

    def between(self, agent: str, opponent: str) -> Estimate:
        """Return `agent`'s points a hand against `opponent`."""
        if (agent, opponent) not in self._results_by_pair:
            raise EuchreError(f"{agent} did not play {opponent}")
        return self._results_by_pair[agent, opponent]

    def cross_table(self) -> dict[str, dict[str, Estimate | None]]:
        """Return `between` by agent and opponent, in the order of the standings.

        The diagonal of a round robin is None. In cross-play, the columns are the partners.
        """
        names = [standing.agent for standing in self.standings]
        if self.cross_play:
            matrix = self.cross_play.matrix
            return {row: {name: matrix[row][name].estimate for name in names} for row in names}
        opponents = self.against or names
        return {
            name: {opponent: self._results_by_pair.get((name, opponent)) for opponent in opponents}
            for name in names
        }

    def report(self) -> Report:
        return tournament_report(self)

    @cached_property
    def _results_by_pair(self) -> dict[tuple[str, str], Estimate]:
        return _index_by_pair(self.matches)


def round_robin_standings(matches: Sequence[MatchResult], names: Iterable[str]) -> list[Standing]:
    """The standings of two or more agents who have all played each other."""
    results_by_pair = _index_by_pair(matches)
    standings = []
    for name in names:
        results = [result for (agent, _), result in results_by_pair.items() if agent == name]
        # The margins of matches on different deals add in quadrature. Two copies of one opponent
        # are met on the same deals, and those margins add up.
        margins_by_seed: dict[int, float] = defaultdict(float)
        for match in matches:
            if name in (match.agents["a"].name, match.agents["b"].name):
                margins_by_seed[match.seed] += _points_of(match).margin
        margin = math.hypot(*margins_by_seed.values()) / len(results)
        mean = Estimate.around(fmean(result.value for result in results), margin)
        standings.append(Standing(name, *(results[0] if len(results) == 1 else mean)))
    return standings


def paired_standings(matches_by_agent: Mapping[str, Sequence[BlockedMatch]]) -> list[Standing]:
    """The standings of one or more agents whose matches were all on the same deals."""
    gaps = gaps_to_best(list(matches_by_agent.values()))
    return [
        Standing(name, *_mean(matches), *gap)
        for (name, matches), gap in zip(matches_by_agent.items(), gaps, strict=True)
    ]


def summarize_cross_play(
    cells: Mapping[str, Mapping[str, Sequence[BlockedMatch]]],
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


def _mean(matches: Sequence[BlockedMatch]) -> Estimate:
    """The mean of one match is that match's result, so it has the same interval."""
    return _points_of(matches[0].match) if len(matches) == 1 else paired_mean(matches)


def _index_by_pair(matches: Sequence[MatchResult]) -> dict[tuple[str, str], Estimate]:
    """Return the points a hand of the matches between two agents, from both sides."""
    played = {}
    mirrored = {}
    for match in matches:
        a = match.agents["a"].name
        b = match.agents["b"].name
        if match.agents["partner_a"].name == a:
            played[a, b] = _points_of(match)
            mirrored[b, a] = _points_of(match).negated()
    # A gauntlet may hold a pair in both orders, and then each order keeps its own match.
    return mirrored | played


def _points_of(match: MatchResult) -> Estimate:
    return Estimate(match.points_per_hand, match.points_per_hand_ci)
