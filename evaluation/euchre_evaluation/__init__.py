"""Rating agents in duplicate matches, and analysing single decisions and whole games."""

from typing import TYPE_CHECKING

from euchre_env._support.lazy import on_demand
from euchre_env._support.outputs import OutputError
from euchre_evaluation.details import DetailedResult, evaluate_in_detail
from euchre_evaluation.head_to_head import evaluate
from euchre_evaluation.luck.result import LuckAdjustedResult
from euchre_evaluation.matches.boards import Boards, Watcher
from euchre_evaluation.matches.failures import Disqualification
from euchre_evaluation.matches.results import MatchResult
from euchre_evaluation.stats import TableStats, table_stats
from euchre_evaluation.suite.result import Benchmark, Benchmarks
from euchre_evaluation.suite.run import benchmark, benchmark_each
from euchre_evaluation.tournaments.result import CrossPlay, Tournament
from euchre_evaluation.tournaments.tournament import tournament
from euchre_evaluation.verification import Verification, verify
from euchre_evaluation.watchers.breakdown import Breakdown
from euchre_evaluation.watchers.per_deal import per_deal_csv
from euchre_evaluation.watchers.recorder import Recorder

if TYPE_CHECKING:
    from euchre_evaluation.coach.advice import Advice, advise
    from euchre_evaluation.coach.charts import Cell, Chart, chart
    from euchre_evaluation.coach.decision import Decision
    from euchre_evaluation.coach.habits import Habit
    from euchre_evaluation.coach.judge import Option
    from euchre_evaluation.coach.player_summary import Summary
    from euchre_evaluation.coach.review import Review, review, summarize
    from euchre_evaluation.coach.reviews import Reviews, review_games

__all__ = [
    "Advice",
    "Benchmark",
    "Benchmarks",
    "Boards",
    "Breakdown",
    "Cell",
    "Chart",
    "CrossPlay",
    "Decision",
    "DetailedResult",
    "Disqualification",
    "Habit",
    "LuckAdjustedResult",
    "MatchResult",
    "Option",
    "OutputError",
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
    "benchmark_each",
    "chart",
    "evaluate",
    "evaluate_in_detail",
    "per_deal_csv",
    "review",
    "review_games",
    "summarize",
    "table_stats",
    "tournament",
    "verify",
]

# The coach is large, and loads only when one of its names is used.
_COACH_MODULES = ("advice", "charts", "review", "reviews", "habits")
if not TYPE_CHECKING:
    __getattr__ = on_demand(__all__, *(f"{__name__}.coach.{name}" for name in _COACH_MODULES))
