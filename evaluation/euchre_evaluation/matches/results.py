"""The result of a match, and how it is shown."""

from dataclasses import dataclass
from typing import Literal

from euchre_env.render.figures import percent, signed
from euchre_env.render.report import Report
from euchre_evaluation.matches.intervals import Estimate, Interval
from euchre_evaluation.matches.provenance import Result

StopReason = Literal["sign", "margin", "limit"]

POINTS_A_HAND = (
    "A team's points a hand are its points less its opponents', averaged over the hands. "
    "Every deal is played twice, with the teams' seats swapped, so that luck mostly cancels."
)

_STOP_REASONS = {
    "sign": "once the sign was known",
    "margin": "once the margin was small enough, with the sign not known",
    "limit": "at the limit, before the result was clear",
}


@dataclass(frozen=True, kw_only=True)
class MatchResult(Result):
    """A match from A's side. Counts include both tables. Single hands have no win rate."""

    games: int  # the games played, or 0 in a match of single hands
    hands: int  # the hands played
    unfinished: int  # games that were cut off after 200 hands, each of which counts as half a win
    win_rate: float | None  # the fraction of the games that A won
    win_rate_ci: Interval | None
    points_per_hand: float  # A's points minus B's, divided by the hands
    points_per_hand_ci: Interval
    variance_saved: float | None  # the fraction of the variance that duplicate play removed
    # why a match with `until_clear` ended: `sign`, `margin` or `limit`
    stopped_by: StopReason | None = None

    @property
    def points(self) -> Estimate:
        """A's points a hand and their interval, as a pair."""
        return Estimate(self.points_per_hand, self.points_per_hand_ci)

    def report(self) -> Report:
        games = f"{self.games:,} games, " if self.games else ""
        teams = f"{self._team('a')} against {self._team('b')}"
        report: Report = [f"{teams}: {games}{self.hands:,} hands, seed {self.seed}"]
        if self.games:
            report.append(f"  win rate        {percent(self.win_rate, self.win_rate_ci)}")
        report.append(f"  points a hand   {signed(*self.points)}")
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
        return [f"  duplicate saved {self.variance_saved:z.0%} of the variance"]
