"""The result of a match, and how it is shown."""

from dataclasses import dataclass
from typing import Literal

from euchre_env.render.figures import percent, signed
from euchre_env.render.report import Report, TextTable
from euchre_evaluation.matches.intervals import Interval, Points
from euchre_evaluation.matches.provenance import Result

StopReason = Literal["sign", "margin", "limit"]
REFERENCE = "reference"  # This is the role of the reference policy, and the part that it earns.

_STOP_REASONS = {
    "sign": "once the sign was known",
    "margin": "once the margin was small enough, with the sign not known",
    "limit": "at the limit, before the result was clear",
}


@dataclass(frozen=True, kw_only=True)
class MatchResult(Result):
    """A match from A's side. Counts include both tables. Single hands have no win rate."""

    games: int
    hands: int
    unfinished: int  # games that were cut off, each of which counts as half a win
    win_rate: float | None
    win_rate_ci: Interval | None
    points_per_hand: float  # A's points minus B's, divided by the hands
    points_per_hand_ci: Interval
    variance_saved: float | None  # the fraction of the variance that duplicate play removed
    stopped_by: StopReason | None = None  # why a match with `until_clear` ended

    def report(self) -> Report:
        games = f"{self.games:,} games, " if self.games else ""
        teams = f"{self._team('a')} against {self._team('b')}"
        report: Report = [f"{teams}: {games}{self.hands:,} hands, seed {self.seed}"]
        if self.games:
            report.append(f"  win rate        {percent(self.win_rate, self.win_rate_ci)}")
        report.append(f"  points a hand   {signed(self.points_per_hand, self.points_per_hand_ci)}")
        report += self._method()
        if self.unfinished:
            report.append(f"  {self.unfinished:,} games were cut off, and count as half a win")
        if self.stopped_by:
            reason = _STOP_REASONS[self.stopped_by]
            report.append(f"Stopped {reason}. The intervals allow for stopping early.")
        return [*report, "Brackets are 95% intervals."]

    def _team(self, role: str) -> str:
        player = self.agents[role].name
        partner = self.agents[f"partner_{role}"].name
        return player if player == partner else f"{player} with {partner}"

    def _method(self) -> Report:
        if self.variance_saved is None:
            return []
        return [f"  duplicate saved {self.variance_saved:.0%} of the variance"]


@dataclass(frozen=True, kw_only=True)
class LuckAdjustedResult(MatchResult):
    """A match whose points a hand are luck-adjusted. Its win rate is that of the games as played.

    `agents` also has the `reference`.
    """

    plain_points_per_hand: float  # the result of the same hands as they were scored
    plain_points_per_hand_ci: Interval
    gain: float  # A's points a hand less the reference's in A's place
    gain_ci: Interval
    # These are A's gains over the reference at each stage, and then the reference's own result.
    parts: dict[str, Points]

    def _method(self) -> Report:
        reference = self.agents[REFERENCE].name
        rows = []
        for name, part in self.parts.items():
            label = f"{reference} in A's place" if name == REFERENCE else name
            rows.append((label, signed(*part.estimate)))
        as_scored = signed(self.plain_points_per_hand, self.plain_points_per_hand_ci)
        return [
            f"  as scored       {as_scored}",
            "",
            f"The points a hand are luck-adjusted. Each stage is A's gain over {reference}:",
            "",
            TextTable(("part", "points a hand"), rows),
            "",
        ]
