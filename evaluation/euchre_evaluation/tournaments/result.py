"""A tournament's result, and how it is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from euchre_env.errors import EuchreError
from euchre_env.render.figures import duration, excludes_zero, plus_minus, signed
from euchre_env.render.report import Heading, HeatMap, Note, Report, TextTable
from euchre_env.render.rules import rules_text
from euchre_evaluation.matches.failures import Disqualification, failures_report
from euchre_evaluation.matches.intervals import Estimate, Interval, Points
from euchre_evaluation.matches.names import full_names, short_names, shortening_note
from euchre_evaluation.matches.provenance import Result
from euchre_evaluation.matches.results import POINTS_A_HAND, MatchResult

_MOST_NAMES_IN_A_CELL = 5
_DISQUALIFIED = Heading("Disqualified")


@dataclass(frozen=True)
class Standing:
    """An agent's mean points a hand over its opponents, or in cross-play over the other agents."""

    agent: str
    points_per_hand: float
    points_per_hand_ci: Interval
    behind: float | None = None  # the gap to first place; None in a round robin
    # It bounds the gap to the truly best agent. All agents' intervals hold at once.
    behind_ci: Interval | None = None
    lead: float | None = None  # the gap to the next rank; None for the last
    lead_ci: Interval | None = None
    # These are the opponents, or in cross-play the partners, whose matches came from the file.
    reused: list[str] = field(default_factory=list, compare=False)
    # The time of a move, measured after the matches as in the benchmark. It is None if the agent
    # failed while it was being timed.
    seconds_per_decision: float | None = field(default=None, compare=False)


@dataclass(frozen=True)
class CrossPlay:
    """How the agents do as each other's partners, in points a hand against the fixed opponents."""

    # By agent and partner, averaged over the opponents. It is symmetric.
    matrix: dict[str, dict[str, Points]]
    self_play: Points  # the mean of the diagonal
    cross_play: Points  # the mean of the other cells
    gap: Points  # self-play less cross-play: the usual measure of zero-shot coordination
    # Each agent's self-play less its mean beside the others. Unlike `gap`, this is also above 0 for
    # an agent that is simply stronger than its partners.
    gaps: dict[str, Points]


@dataclass(frozen=True, kw_only=True)
class Tournament(Result):
    """The standings and the matches of a tournament.

    The report's heat map shows every match with its margin, and leaves a cell white if its interval
    includes 0. With more than five columns, a terminal shows only each result's sign.
    """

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
        short = _short_names(self)
        report: Report = []
        if self.disqualified:
            out = ", ".join(short[failure.agent] for failure in self.disqualified)
            report += [Note(f"Left out for failing: {out}.", see=_DISQUALIFIED), ""]
        if self.standings:
            report += [_standings_table(self, short), "", *_standings_notes(self, short)]
        else:
            report.append("Too few agents are left to rank.")
        report += shortening_note(short)
        if self.cross_play:
            report += _cross_play_summary(self.cross_play)
        # Against one opponent, the standings show every match already.
        if self.standings and (self.cross_play or len(self.against) != 1):
            report += ["", Heading("The matches"), heat_map(self)]
        if self.disqualified:
            report += ["", _DISQUALIFIED, Note("Their matches count for nobody.")]
            report += failures_report(self.disqualified, short)
        return [*report, *full_names(short), "", Heading("Method"), *_method(self)]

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


def heat_map(result: Tournament) -> HeatMap:
    """Every match's result, in the order of the standings."""
    if not result.standings:
        raise EuchreError("no picture was drawn, as too few agents are left to rank")
    short = _short_names(result)
    caption = "Points a hand of the row against the column"
    if result.cross_play:
        opponents = _listed(result.against, short)
        caption = f"Points a hand of the row with the column as its partner, against {opponents}"
    table = result.cross_table()
    columns = [short[name] for name in table[result.standings[0].agent]]
    rows = {short[name]: list(row.values()) for name, row in table.items()}
    return HeatMap(caption, columns, rows)


def _short_names(result: Tournament) -> dict[str, str]:
    ranked = [standing.agent for standing in result.standings]
    out = [failure.agent for failure in result.disqualified]
    return short_names([*ranked, *result.against, *out])


def _listed(names: Sequence[str], short: Mapping[str, str]) -> str:
    return ", ".join(short[name] for name in names)


def _standings_table(result: Tournament, short: Mapping[str, str]) -> TextTable:
    standings = result.standings
    points_title = "beside the others" if result.cross_play else "points a hand"
    columns = {
        "agent": _ranks(standings, short),
        points_title: [signed(row.points_per_hand, row.points_per_hand_ci) for row in standings],
        "lead": list(map(_lead_text, standings)),
    }
    if result.cross_play:
        gaps = result.cross_play.gaps
        columns["self-play gap"] = [plus_minus(*gaps[row.agent].estimate) for row in standings]
    elif result.against:
        columns["behind the best"] = [signed(row.behind or 0, row.behind_ci) for row in standings]
    times = [row.seconds_per_decision for row in standings]
    columns["a decision"] = ["-" if seconds is None else duration(seconds) for seconds in times]
    if any(row.reused for row in standings):
        cells = result.cross_table()
        columns["reused"] = [_reused_text(row, cells[row.agent], short) for row in standings]
    return TextTable(list(columns), list(zip(*columns.values(), strict=True)))


def _ranks(standings: Sequence[Standing], short: Mapping[str, str]) -> list[str]:
    """Each agent with its rank, which has a ? unless it is clearly apart from both neighbours."""
    ranks = []
    for place, standing in enumerate(standings):
        with_the_one_above = standings[max(place - 1, 0) : place + 1]
        mark = "?" if any(map(_has_unclear_lead, with_the_one_above)) else "."
        ranks.append(f"{place + 1}{mark} {short[standing.agent]}")
    return ranks


def _has_unclear_lead(standing: Standing) -> bool:
    return standing.lead_ci is not None and not excludes_zero(standing.lead_ci)


def _lead_text(standing: Standing) -> str:
    if standing.lead is None or standing.lead_ci is None:
        return ""
    mark = "?" if _has_unclear_lead(standing) else ""
    return plus_minus(standing.lead, standing.lead_ci) + mark


def _reused_text(
    standing: Standing, cells: Mapping[str, Estimate | None], short: Mapping[str, str]
) -> str:
    matches = sum(cell is not None for cell in cells.values())
    if len(standing.reused) == matches:
        return "all"
    if matches > _MOST_NAMES_IN_A_CELL:
        return f"{len(standing.reused)} of {matches}"
    return _listed(standing.reused, short) or "none"


def _standings_notes(result: Tournament, short: Mapping[str, str]) -> list[Note]:
    opponents = _listed(result.against, short)
    if result.cross_play:
        notes = [
            'A rank is by "beside the others": the mean points a hand over all the other agents as '
            f"its partner, against {opponents}.",
            "The self-play gap is how much better an agent does with a copy of itself as its "
            "partner. It is also above zero for one that is simply stronger than the others.",
        ]
    elif result.against:
        notes = [
            f"A rank is by the mean points a hand over all opponents: {opponents}.",
            "The gaps to the best all hold at once. One that starts at 0 may be the best.",
        ]
    else:
        notes = [
            "A rank is by the mean points a hand over all opponents, so an agent may rank above "
            "one that beat it."
        ]
    notes += [
        "The lead is the gap to the next rank. A ? marks a lead whose interval includes zero, and "
        "the two ranks that are therefore not clearly apart.",
        'Brackets and ± give 95% intervals. "A decision" is the time of one move.',
    ]
    if any(standing.reused for standing in result.standings):
        notes.append("Reused matches come from the results file, and were not played again.")
    return list(map(Note, notes))


def _cross_play_summary(cross_play: CrossPlay) -> Report:
    rows = [
        ("self-play", signed(*cross_play.self_play.estimate)),
        ("cross-play", signed(*cross_play.cross_play.estimate)),
        ("the gap", signed(*cross_play.gap.estimate)),
    ]
    meaning = (
        "Self-play is the mean over the teams of two copies of one agent, and cross-play over the "
        "teams of two different agents. A gap above zero suggests that the agents rely on "
        "conventions which they do not share."
    )
    return [
        "",
        Heading("All the agents"),
        Note(meaning),
        "",
        TextTable(("", "points a hand"), rows),
    ]


def _method(result: Tournament) -> list[Note]:
    notes = [POINTS_A_HAND]
    size = ""
    if result.matches:
        match = result.matches[0]
        count = f"{match.games:,} games" if match.games else f"{match.hands:,} hands"
        size = f"Each match has {count}. "
    notes.append(size + rules_text(result.rules))
    if result.replayed:
        notes.append(replay_note(result.replayed))
    notes.append(f"Seed {result.seed}, euchre-rl {result.version}.")
    return list(map(Note, notes))
