"""A tournament's result, and how it is shown."""

import json
from dataclasses import dataclass, field
from functools import cached_property

from euchre_env.errors import EuchreError
from euchre_env.render.figures import duration, signed
from euchre_env.render.report import NARROW, Details, Heading, HeatMap, Note, Report, TextTable
from euchre_env.render.rules import rules_text
from euchre_evaluation.matches.intervals import Estimate, Interval, Points
from euchre_evaluation.matches.provenance import Result
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.tournaments.entrants import Disqualification

_MOST_NAMES_IN_A_CELL = 5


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
    # So many stored matches were played again, because an agent may have changed.
    replayed: int = field(default=0, compare=False)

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
        report: Report = ["Too few agents are left to rank."]
        if self.standings:
            report = [_standings_table(self), "", *_standings_notes(self), *_matches(self)]
        if self.disqualified:
            report += ["", Heading("Disqualified"), Note("Their matches count for nobody.")]
        for out in self.disqualified:
            report += ["", out.agent, f"  {out.cause}"]
            if out.seed is not None:
                report.append(f"  match seed: {out.seed}")
            if out.view is not None:
                report.append(Details("view", json.dumps(out.view)))
        if self.replayed:
            report += ["", replay_note(self.replayed)]
        return [*report, "", _method(self)]

    @cached_property
    def _results_by_pair(self) -> dict[tuple[str, str], Estimate]:
        played = {}
        mirrored = {}
        for match in self.matches:
            a = match.agents["a"].name
            b = match.agents["b"].name
            if match.agents["partner_a"].name == a:
                played[a, b] = match.points
                mirrored[b, a] = match.points.negated()
        # A gauntlet may hold a pair in both orders, and then each order keeps its own match.
        return mirrored | played


def replay_note(matches: int) -> str:
    return (
        f"--assume-unchanged would have reused {matches:,} more of the stored matches. Without it, "
        "an agent that declares no fingerprint plays again, as it may have changed."
    )


def _standings_table(result: Tournament) -> TextTable:
    """Each agent's rank, mean and time. A tournament on common deals has more columns."""
    header = ["agent", "beside the others" if result.cross_play else "points a hand"]
    if result.cross_play:
        header.append("self-play less that")
    elif result.against:
        header.append("behind the best")
    header.append("a decision")
    any_reused = any(standing.reused for standing in result.standings)
    if any_reused:
        header.append("reused")

    cells = result.cross_table()
    rows = []
    for rank, standing in enumerate(result.standings, 1):
        row = [f"{rank}. {standing.agent}"]
        row.append(signed(standing.points_per_hand, standing.points_per_hand_ci))
        if result.cross_play:
            row.append(signed(*result.cross_play.gaps[standing.agent].estimate))
        elif standing.behind is not None and standing.behind_ci is not None:
            row.append(signed(standing.behind, standing.behind_ci))
        seconds = standing.seconds_per_decision
        row.append("-" if seconds is None else duration(seconds))
        if any_reused:
            row.append(_reused_matches(standing, cells[standing.agent]))
        rows.append(row)
    return TextTable(header, rows, NARROW)


def _standings_notes(result: Tournament) -> list[str]:
    notes = ["Brackets are 95% intervals."]
    if result.cross_play:
        notes += [
            f"Self-play:  {signed(*result.cross_play.self_play.estimate)}",
            f"Cross-play: {signed(*result.cross_play.cross_play.estimate)}",
            f"The gap:    {signed(*result.cross_play.gap.estimate)}",
        ]
    elif result.against:
        notes.append("The gaps to the best all hold at once. One that starts at 0 may be the best.")
    if any(standing.reused for standing in result.standings):
        notes.append("Reused matches come from the results file, and were not played again.")
    return notes


def heat_map(result: Tournament) -> HeatMap:
    """Every match's result, in the order of the standings."""
    if not result.standings:
        raise EuchreError("no picture was drawn, as too few agents are left to rank")
    caption = "Points a hand of the row against the column"
    if result.cross_play:
        caption = f"Points a hand of the row beside the column, against {', '.join(result.against)}"
    table = result.cross_table()
    columns = list(table[result.standings[0].agent])
    return HeatMap(caption, columns, {name: list(row.values()) for name, row in table.items()})


def _matches(result: Tournament) -> Report:
    if len(result.against) == 1 and not result.cross_play:
        return [f"Every match is against {result.against[0]}."]
    return ["", Heading("The matches"), heat_map(result)]


def _method(result: Tournament) -> Note:
    sentences = []
    if result.matches:
        match = result.matches[0]
        size = f"{match.games:,} games" if match.games else f"{match.hands:,} hands"
        sentences.append(f"Each match has {size}, played in duplicate.")
    sentences.append(rules_text(result.rules))
    sentences.append(f"Seed {result.seed}, euchre-rl {result.version}.")
    return Note(" ".join(sentences))


def _reused_matches(standing: Standing, cells: dict[str, Estimate | None]) -> str:
    matches = sum(cell is not None for cell in cells.values())
    if len(standing.reused) == matches:
        return "all"
    if matches > _MOST_NAMES_IN_A_CELL:
        return f"{len(standing.reused)} of {matches}"
    return ", ".join(standing.reused) or "none"
