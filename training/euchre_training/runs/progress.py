"""The counters and reports of a run, which are saved with it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from euchre_env.errors import EuchreError
from euchre_env.render.figures import signed


@dataclass(frozen=True)
class Snapshot:
    """When a snapshot of the network was kept. Its file is named after its `hands`."""

    hands: int
    cpu_seconds: float
    fraction_spent: float  # of the budget, as that was at the time


@dataclass
class Progress:
    """How far a run has come, over all its ranks. `reports` are the lines of metrics.jsonl.

    A report has these keys, and the mean of each of the algorithm's losses:

    - `time`, `first_round`, and the counters below from `rounds` to `cpu_seconds`.
    - `call_rate`, `round_two_call_rate` and `alone_rate`: the fractions of hands with such a bid by
      any seat, including a co-player's or the teacher's.
    - `points_per_hand` and `points_per_hand_ci`: the result of the progress match, which is played
      in duplicate against the agent that `opponent` names.
    """

    rounds: int = 0
    hands: int = 0
    decisions: int = 0  # This counts the decisions that were collected for learning.
    seconds: float = 0.0  # This is the wall time.
    # This is the sum over all threads and ranks. A co-player's own processes are left out.
    cpu_seconds: float = 0.0
    warmed_up: bool = False  # The warm start has ended, and will not begin again.
    reports: list[dict[str, Any]] = field(default_factory=list)
    snapshots: list[Snapshot] = field(default_factory=list)

    def add_report(self, figures: dict[str, Any]) -> None:
        """Add a report on the rounds from its `first_round` to its `rounds`, counted from 1."""
        first_round = self.reports[-1]["rounds"] + 1 if self.reports else 1
        counters = {
            "time": time.time(),
            "first_round": first_round,
            "rounds": self.rounds,
            "hands": self.hands,
            "decisions": self.decisions,
            "seconds": self.seconds,
            "cpu_seconds": self.cpu_seconds,
        }
        if taken := counters.keys() & figures.keys():
            raise EuchreError(f"the trainer reports {min(taken)!r} itself: rename that metric")
        self.reports.append(counters | figures)


RoundCallback = Callable[[float, Progress], None]
"""It is called after every round, with the fraction of the budget that is spent."""


def report_line(report: dict[str, Any]) -> str:
    """Describe one of a run's reports: its time, its hands and its progress match."""
    strength = signed(report["points_per_hand"], report["points_per_hand_ci"])
    # The reports of a run of format 3 or earlier name no opponent.
    against = f" against {report['opponent']}" if "opponent" in report else ""
    spent = f"{report['seconds']:.0f} s, {report['hands']:,} hands"
    return f"{spent}: {strength} points a hand{against}"
