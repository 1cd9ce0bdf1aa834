"""Training the runs of a sweep side by side, each in a process that runs `job.py`."""

import json
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryFile
from typing import Any

from euchre_env.errors import EuchreError
from euchre_evaluation.matches.match import ProgressCallback
from euchre_training.config import TrainConfig
from euchre_training.runs.budget import fraction_spent
from euchre_training.runs.files import METRICS_FILE
from euchre_training.sweeps.input_files import InputFiles, hash_input_files

PROGRESS_BYTES = 1000
_POLL_SECONDS = 0.2
_SHOWN_CHARACTERS = 2000  # An error shows this much of the end of a failed run's output.


@dataclass(frozen=True)
class Job:
    """One run to train. Its `input_files` are as they were when the sweep started."""

    folder: Path
    config: TrainConfig
    input_files: InputFiles

    def last_report(self) -> dict[str, Any]:
        """Read the last line of the run's metrics.

        Call this only while the run is not training: Windows cannot replace a file that is open.
        """
        path = self.folder / METRICS_FILE
        lines = path.read_bytes().splitlines() if path.exists() else []
        if not lines:
            return {"hands": 0, "seconds": 0}
        return dict(json.loads(lines[-1]))

    def saved_fraction(self) -> float:
        """Return the fraction of the run that was done at its last report."""
        report = self.last_report()
        return fraction_spent(
            self.config, report["hands"], report["seconds"], report.get("cpu_seconds", 0)
        )

    def check_input_files(self) -> None:
        current = hash_input_files(self.config)
        for name, file in self.input_files.items():
            if current.get(name) != file:
                raise EuchreError(
                    f"{file.path} changed while the sweep was running, so its runs would not be "
                    "comparable: put the earlier file back, and give the command again"
                )


class _JobProcess:
    """A running job. The docstring of `job.py` describes how the two communicate."""

    def __init__(self, job: Job) -> None:
        self.job = job
        # Unlike pipes, files cannot fill up and block the run. `wait` closes them.
        self._progress_file = TemporaryFile()  # noqa: SIM115
        self._log = TemporaryFile()  # noqa: SIM115
        command = [sys.executable, "-P", "-m", "euchre_training.sweeps.job", str(job.folder)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=self._progress_file, stderr=self._log
        )
        assert self._process.stdin
        self._stdin = self._process.stdin
        # If the process has failed already, its log says why.
        with suppress(OSError):
            self._stdin.write(f"{json.dumps(job.config.to_dict())}\n".encode())
            self._stdin.flush()

    def fraction_done(self) -> float:
        return min(1, os.fstat(self._progress_file.fileno()).st_size / PROGRESS_BYTES)

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def ask_to_stop(self) -> None:
        with suppress(OSError):
            self._stdin.close()

    def wait(self) -> str | None:
        """Wait for the process to end. Return a description of its failure, if it failed."""
        status = self._process.wait()
        self.ask_to_stop()
        with self._progress_file, self._log:
            self._log.seek(0)
            output = self._log.read().decode(errors="replace")[-_SHOWN_CHARACTERS:].strip()
        if status == 0:
            return None
        return f"the run {self.job.folder} ended with status {status}: {output}"


def finish_all(jobs: Sequence[Job], processes: int, progress: ProgressCallback | None) -> None:
    """Train the unfinished `jobs` in order, with at most `processes` at a time.

    If one of them fails, or this function is interrupted, the others save and stop.
    """
    fractions = {job.folder: job.saved_fraction() for job in jobs}
    waiting = deque(job for job in jobs if fractions[job.folder] < 1)
    running: list[_JobProcess] = []
    try:
        while waiting or running:
            while waiting and len(running) < processes:
                running.append(_start(waiting.popleft()))
            time.sleep(_POLL_SECONDS)
            for process in running.copy():
                has_ended = process.has_ended()
                folder = process.job.folder
                fractions[folder] = max(fractions[folder], process.fraction_done())
                if has_ended:
                    running.remove(process)
                    failure = process.wait()
                    if failure:
                        raise EuchreError(failure)
            if progress:
                progress(fmean(fractions.values()))
    finally:
        for process in running:
            process.ask_to_stop()
        for process in running:
            process.wait()


def _start(job: Job) -> _JobProcess:
    job.check_input_files()
    return _JobProcess(job)
