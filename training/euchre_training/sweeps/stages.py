"""Finding the networks behind each point of a variant's learning curve, and what they cost."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from euchre_training.config import DEFAULT_MINUTES
from euchre_training.runs.files import snapshots_in
from euchre_training.runs.folder import SavedRun
from euchre_training.sweeps.training import PlannedRun

_POSITION_DIGITS = 6  # Rounding lets the points of budgets of different lengths coincide.


class Stage(NamedTuple):
    """The networks of one or more runs after some training. Each list has an entry for each run."""

    paths: list[Path]
    hands: list[int]
    cpu_seconds: list[float | None]  # An entry is None if its run did not record it.


class Stages(NamedTuple):
    """A key of `snapshots` is the hands, or the CPU seconds, at which they were due."""

    snapshots: dict[float, Stage]
    final: Stage

    def networks_by_run(self) -> list[tuple[Path, ...]]:
        """Return the paths of all these stages, for each run in turn."""
        stages = [*self.snapshots.values(), self.final]
        return list(zip(*(stage.paths for stage in stages), strict=True))


def common_stages(finished_runs: Sequence[PlannedRun]) -> Stages:
    """Return the stages that all the runs of a variant went through."""
    runs = [_stages_of_run(run) for run in finished_runs]
    snapshots = {}
    for position in runs[0].snapshots:
        if all(position in run.snapshots for run in runs):
            snapshots[position] = _combined([run.snapshots[position] for run in runs])
    return Stages(snapshots, _combined([run.final for run in runs]))


def _stages_of_run(run: PlannedRun) -> Stages:
    progress = SavedRun.load(run.folder).progress
    files = snapshots_in(run.folder)
    # A run that began without recording CPU time has counted only a part of it.
    knows_cpu_time = all("cpu_seconds" in report for report in progress.reports)

    snapshots: dict[float, Stage] = {}
    if run.config.keep_count:
        parts = run.config.keep_count
        budget_seconds = 60 * (run.config.minutes or DEFAULT_MINUTES)
        for snapshot in progress.snapshots:
            finished_parts = math.floor(snapshot.fraction_spent * parts)
            due = round(budget_seconds * finished_parts / parts, _POSITION_DIGITS)
            if snapshot.hands in files:
                path = files[snapshot.hands]
                snapshots[due] = Stage([path], [snapshot.hands], [snapshot.cpu_seconds])
    else:
        recorded = progress.snapshots if knows_cpu_time else []
        cpu_seconds = {snapshot.hands: snapshot.cpu_seconds for snapshot in recorded}
        for hands, path in files.items():
            snapshots[hands] = Stage([path], [hands], [cpu_seconds.get(hands)])

    final_seconds = progress.cpu_seconds if knows_cpu_time else None
    return Stages(snapshots, Stage([run.folder], [progress.hands], [final_seconds]))


def _combined(stages: Sequence[Stage]) -> Stage:
    paths = [path for stage in stages for path in stage.paths]
    hands = [count for stage in stages for count in stage.hands]
    cpu_seconds = [seconds for stage in stages for seconds in stage.cpu_seconds]
    return Stage(paths, hands, cpu_seconds)
