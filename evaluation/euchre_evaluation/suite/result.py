"""The result of the suite for one agent."""

from dataclasses import dataclass, field
from typing import Literal

from euchre_env.render.report import Report
from euchre_evaluation.matches.intervals import Interval, Points
from euchre_evaluation.matches.provenance import Result
from euchre_evaluation.suite.report import benchmark_report

Verdict = Literal["holds", "fails", "unclear"]


@dataclass(frozen=True)
class OpponentResult(Points):
    """The agent in both seats of its team, against one opponent."""

    win_rate: float | None  # None if there was no time for whole games
    win_rate_ci: Interval | None
    games: int
    hands: int
    luck_adjusted: bool


@dataclass(frozen=True)
class PartnerResult(Points):
    """The agent's gain over `heuristic` in the same seat, beside one partner."""

    hands: int
    luck_adjusted: bool


@dataclass(frozen=True)
class TableFigure:
    """One of the figures of `table_stats`, beside the club table's."""

    value: float
    value_ci: Interval
    club_table: float


@dataclass(frozen=True, kw_only=True)
class Benchmark(Result):
    """An agent's strength, teamwork and style. Every `_ci` is a 95% interval."""

    suite: int  # the version of the suite; results of one version can be compared
    minutes: float | None  # the time that the suite was fitted to, if any
    opponents: dict[str, OpponentResult]
    verdict: Verdict  # on the claim that the agent wins 97% of its games against `random`
    partners: dict[str, PartnerResult]
    parts: dict[str, Points]  # the agent's gain over `heuristic` at each stage of a hand
    figures: dict[str, TableFigure]  # empty if there was no time for two games of self-play
    seconds_per_decision: float = field(compare=False)
    seconds_per_decision_ci: Interval = field(compare=False)

    @property
    def name(self) -> str:
        """The name of the agent that was rated."""
        return self.agents["agent"].name

    def report(self) -> Report:
        return benchmark_report([self])
