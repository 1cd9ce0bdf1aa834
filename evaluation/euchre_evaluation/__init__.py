"""Duplicate matches, and the statistics and analyses that stand on them."""

from euchre_evaluation.breakdown import Breakdown
from euchre_evaluation.match import MatchResult, Watcher, evaluate
from euchre_evaluation.per_deal import per_deal_csv
from euchre_evaluation.round_robin import Tournament, tournament
from euchre_evaluation.stats import TableStats, table_stats
from euchre_evaluation.verification import Verification, verify

__all__ = [
    "Breakdown",
    "MatchResult",
    "TableStats",
    "Tournament",
    "Verification",
    "Watcher",
    "evaluate",
    "per_deal_csv",
    "table_stats",
    "tournament",
    "verify",
]
