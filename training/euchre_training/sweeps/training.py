"""Training the runs of a sweep that are not finished yet."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from filelock import FileLock

from euchre_agents.external.trust import trust
from euchre_env._support.locks import LOCK_NAME
from euchre_env._support.manifest import Manifest, require_same
from euchre_evaluation.progress import ProgressCallback
from euchre_training.config import TrainConfig
from euchre_training.runs.budget import fraction_spent
from euchre_training.runs.files import METRICS_FILE, STATE_FILE
from euchre_training.runs.input_files import input_manifest
from euchre_training.sweeps.workers import Workers
from euchre_training.trainer import resume, train


@dataclass(frozen=True)
class PlannedRun:
    """One run of a sweep. Its `inputs` are as they were when the sweep started."""

    folder: Path
    config: TrainConfig
    inputs: Manifest

    def saved_fraction(self) -> float:
        """Return the fraction of the run that was done at its last report."""
        path = self.folder / METRICS_FILE
        metrics = path.read_bytes() if path.exists() else b""
        whole_lines = metrics.split(b"\n")[:-1]
        if not whole_lines:
            return 0
        report = json.loads(whole_lines[-1])
        cpu_seconds = report.get("cpu_seconds", 0)
        return fraction_spent(self.config, report["hands"], report["seconds"], cpu_seconds)


def finish_runs(
    runs: Sequence[PlannedRun], workers: Workers, assume_unchanged: bool, progress: ProgressCallback
) -> None:
    """Train the unfinished `runs` in order.

    If one of them fails, or this function is interrupted, the others save and stop.
    """
    fractions = {run.folder: run.saved_fraction() for run in runs}
    unfinished = [run for run in runs if fractions[run.folder] < 1]

    def report_progress() -> None:
        for run in unfinished:
            if fractions[run.folder] < 1:
                fractions[run.folder] = run.saved_fraction()
        progress(fmean(fractions.values()))

    jobs = {run.folder: partial(_finish, run, assume_unchanged) for run in unfinished}
    try:
        workers.run(jobs, on_poll=report_progress)
    finally:
        for run in unfinished:
            _wait_until_stopped(run.folder)


def trust_named_code(config: TrainConfig) -> None:
    """Trust, on this machine, the code that the user has named for a sweep."""
    # An algorithm's own setting, such as `teacher`, may name code too.
    own_texts = [value for value in config.algorithm_settings.values() if isinstance(value, str)]
    for code in config.user_code() + [text for text in own_texts if ":" in text]:
        trust(code)


def _finish(run: PlannedRun, assume_unchanged: bool) -> None:
    """This is the job. It goes on from the run's last save, so it can be repeated."""
    _wait_until_stopped(run.folder)  # The run of a dead worker may still be saving.
    variant_folder = run.folder.parent
    inputs_now = input_manifest(run.config)
    require_same(variant_folder, run.inputs, inputs_now, assume_unchanged=assume_unchanged)
    trust_named_code(run.config)
    if (run.folder / STATE_FILE).exists():
        resume(run.folder, assume_unchanged=assume_unchanged)
    else:
        train(run.folder, run.config)


def _wait_until_stopped(run_folder: Path) -> None:
    if (run_folder / LOCK_NAME).exists():
        with FileLock(run_folder / LOCK_NAME):
            pass
