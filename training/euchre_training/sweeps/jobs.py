"""Training many runs side by side, each in a process of its own."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryFile
from typing import IO, Any

from euchre_env.errors import EuchreError
from euchre_evaluation.matches.match import ProgressCallback
from euchre_training.config import TrainConfig
from euchre_training.learning.schedule import share_done
from euchre_training.runs.files import METRICS_FILE

_POLL_SECONDS = 0.2
_SHOWN_LETTERS = 2000  # of a failed run's last words


@dataclass(frozen=True)
class Job:
    folder: Path
    config: TrainConfig

    def last_report(self) -> dict[str, Any]:
        path = self.folder / METRICS_FILE
        lines = path.read_bytes().splitlines() if path.exists() else []
        return dict(json.loads(lines[-1])) if lines else {"hands": 0, "seconds": 0}

    def share_done(self) -> float:
        report = self.last_report()
        return share_done(self.config, report["hands"], report["seconds"])


def finish_all(jobs: Sequence[Job], processes: int, progress: ProgressCallback | None) -> None:
    """If one fails, or this is interrupted, the others save and stop."""
    waiting = [job for job in jobs if job.share_done() < 1]
    running: dict[subprocess.Popen[bytes], tuple[Job, IO[bytes]]] = {}
    with ExitStack() as logs:
        try:
            while waiting or running:
                while waiting and len(running) < processes:
                    job, log = waiting.pop(0), logs.enter_context(TemporaryFile())
                    running[_start(job, log)] = job, log
                time.sleep(_POLL_SECONDS)
                for process in [process for process in running if process.poll() is not None]:
                    _check(process, *running.pop(process))
                if progress:
                    progress(fmean(job.share_done() for job in jobs))
        finally:
            for process in running:
                process.terminate()
            for process in running:
                process.wait()


def _start(job: Job, log: IO[bytes]) -> subprocess.Popen[bytes]:
    with TemporaryFile() as config:
        config.write(json.dumps(job.config.to_dict()).encode())
        config.seek(0)
        command = [sys.executable, "-P", "-m", "euchre_training.sweeps.job", str(job.folder)]
        return subprocess.Popen(command, stdin=config, stdout=log, stderr=log)


def _check(process: subprocess.Popen[bytes], job: Job, log: IO[bytes]) -> None:
    with log:
        log.seek(0)
        said = log.read().decode(errors="replace")[-_SHOWN_LETTERS:].strip()
    if process.returncode:
        raise EuchreError(f"the run {job.folder} ended with status {process.returncode}: {said}")
