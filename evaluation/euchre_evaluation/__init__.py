"""Rating agents in duplicate matches, and analysing single decisions and whole games."""

from typing import TYPE_CHECKING

from euchre_env._support.lazy import on_demand
from euchre_evaluation.coach.advice import Advice, advise
from euchre_evaluation.coach.charts import Cell, Chart, chart
from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.habits import Habit
from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.player_summary import Summary
from euchre_evaluation.coach.review import Review, review, summarize
from euchre_evaluation.coach.reviews import Reviews, review_games
from euchre_evaluation.matches.breakdown import Breakdown
from euchre_evaluation.matches.duplicate import Boards
from euchre_evaluation.matches.match import Watcher, evaluate
from euchre_evaluation.matches.per_deal import per_deal_csv
from euchre_evaluation.matches.results import LuckAdjustedResult, MatchResult
from euchre_evaluation.matches.stats import TableStats, table_stats
from euchre_evaluation.matches.verification import Verification, verify
from euchre_evaluation.suite.result import Benchmark
from euchre_evaluation.suite.run import benchmark
from euchre_evaluation.tournaments.entrants import Disqualification
from euchre_evaluation.tournaments.standings import CrossPlay, Tournament
from euchre_evaluation.tournaments.tournament import tournament

if TYPE_CHECKING:
    from euchre_evaluation.recorder import Recorder

__all__ = [
    "Advice",
    "Benchmark",
    "Boards",
    "Breakdown",
    "Cell",
    "Chart",
    "CrossPlay",
    "Decision",
    "Disqualification",
    "Habit",
    "LuckAdjustedResult",
    "MatchResult",
    "Option",
    "Recorder",
    "Review",
    "Reviews",
    "Summary",
    "TableStats",
    "Tournament",
    "Verification",
    "Watcher",
    "advise",
    "benchmark",
    "chart",
    "evaluate",
    "per_deal_csv",
    "review",
    "review_games",
    "summarize",
    "table_stats",
    "tournament",
    "verify",
]
if not TYPE_CHECKING:
    __getattr__ = on_demand(__all__, "euchre_evaluation.recorder")
