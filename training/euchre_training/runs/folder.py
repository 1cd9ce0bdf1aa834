"""A training run on disk. It survives being killed at any moment.

`state.safetensors` is the one source of truth, and is replaced whole at each report. The agent's
weights and the logs are written from it afterwards, and again on every resume.
"""

import json
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from euchre_agents.network.checkpoint import SafetensorsFile, save_network, write_tensors
from euchre_agents.specs import RUN_WEIGHTS
from euchre_env._support.files import SCRATCH_SUFFIX, write_atomically
from euchre_env._support.locks import is_empty_folder, locked_folder
from euchre_env._support.validation import first_problem
from euchre_env.errors import EuchreError
from euchre_training.config import REMOVED_SETTINGS, TrainConfig
from euchre_training.learning.learner import Learner
from euchre_training.learning.schedule import is_warm_start
from euchre_training.runs.files import METRICS_FILE, STATE_FILE, snapshot_path


@dataclass
class Progress:
    """How far a run has come. `reports` are the lines of metrics.jsonl."""

    rounds: int = 0
    hands: int = 0
    decisions: int = 0
    seconds: float = 0.0
    warmed_up: bool = False  # once the teacher has left, it never comes back
    reports: list[dict[str, Any]] = field(default_factory=list)

    def add_report(self, figures: dict[str, Any]) -> None:
        """A report covers the rounds from `first_round` to `rounds`, counted from 1."""
        first_round = self.reports[-1]["rounds"] + 1 if self.reports else 1
        counts = {name: getattr(self, name) for name in ("rounds", "hands", "decisions", "seconds")}
        self.reports.append({"time": time.time(), "first_round": first_round} | counts | figures)


Origin = dict[str, str | None]
"""What started a run. By this, a command that is given again knows the run to be its own."""


@dataclass(frozen=True)
class SavedRun:
    config: TrainConfig
    progress: Progress
    tensors: dict[str, Tensor]
    origin: Origin

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / STATE_FILE
        stored = SafetensorsFile(path)
        description = stored.metadata
        if description.get("kind") != "run" or not isinstance(description.get("config"), dict):
            raise EuchreError(f"{path} does not describe a training run")
        try:
            progress = TypeAdapter(Progress).validate_python(description.get("progress"))
            origin = TypeAdapter(Origin).validate_python(description.get("origin", {}))
        except ValidationError as error:
            raise EuchreError(f"{path} is damaged: {first_problem(error)}") from None
        settings = description["config"]
        config = TrainConfig.of(_from_format_1(settings) if stored.format == 1 else settings)
        progress.warmed_up |= not is_warm_start(config, progress.hands, progress.seconds)
        return cls(config, progress, stored.tensors(), origin)


def _from_format_1(settings: dict[str, Any]) -> dict[str, Any]:
    """Such a run goes on with its own network, which chooses among all legal actions."""
    kept = {name: value for name, value in settings.items() if name not in REMOVED_SETTINGS}
    return kept | {"candidates": False, "init_hands": sys.maxsize}


class RunFolder:
    """A run's folder. `claim` locks it, and the end of a `with` block releases it."""

    def __init__(self, path: Path, origin: Origin) -> None:
        self.path = path
        self._origin = origin  # A resumed run keeps the one that it was saved with.
        self._resources = ExitStack()
        self._events: SummaryWriter | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def holds_run(self) -> bool:
        return (self.path / STATE_FILE).exists()

    def claim(self, resuming: bool) -> SavedRun | None:
        """Lock the folder. It must hold a run if `resuming`, which is returned, or be empty."""
        # The first check keeps our lock file out of a folder that is not ours. The second sees
        # what another command wrote before we had the lock.
        self._check_contents(resuming)
        self._resources.enter_context(locked_folder(self.path))
        self._check_contents(resuming)
        for name in (STATE_FILE, METRICS_FILE, RUN_WEIGHTS):
            for half_written in self.path.glob(f".{name}.*{SCRATCH_SUFFIX}"):
                half_written.unlink()
        if not resuming:
            return None
        saved = SavedRun.load(self.path)
        self._origin = saved.origin
        return saved

    def not_empty_error(self) -> EuchreError:
        """Say why a new run cannot go into this folder."""
        if not self.path.is_dir():
            return EuchreError(f"{self.path} exists and is not a folder: choose another name")
        advice = "resume that run, or choose" if self.holds_run() else "choose"
        return EuchreError(f"{self.path} is not empty: {advice} a new folder")

    def _check_contents(self, resuming: bool) -> None:
        if resuming and not self.holds_run():
            raise EuchreError(f"there is no run to resume in {self.path}: start it as a new one")
        if not resuming and not is_empty_folder(self.path):
            raise self.not_empty_error()

    def save(self, config: TrainConfig, progress: Progress, learner: Learner) -> None:
        description = {"kind": "run", "config": config.to_dict(), "progress": vars(progress)}
        if self._origin:
            description["origin"] = self._origin
        write_tensors(self.path / STATE_FILE, learner.tensors(), description)
        weights = self.path / RUN_WEIGHTS
        save_network(weights, learner.average, config.rules, progress.hands)
        lines = "".join(json.dumps(report) + "\n" for report in progress.reports)
        write_atomically(self.path / METRICS_FILE, lines.encode())
        try:
            self._append_event(progress.reports[-1] if progress.reports else {})
        except OSError as error:
            raise EuchreError(f"cannot write to {self.path}: {error.strerror}") from None

    def keep(self, hands: int, config: TrainConfig, learner: Learner) -> None:
        path = snapshot_path(self.path, hands)
        path.parent.mkdir(exist_ok=True)
        save_network(path, learner.average, config.rules, hands)

    def _append_event(self, report: dict[str, Any]) -> None:
        """A resumed run starts with its last report, which a kill may have kept from the log."""
        hands = report.get("hands", 0)
        if self._events is None:
            self._events = SummaryWriter(self.path, purge_step=hands)
            self._resources.callback(self._events.close)
        events = self._events
        for name, value in report.items():
            if name not in ("hands", "time", "first_round") and isinstance(value, int | float):
                events.add_scalar(name, value, hands, report["time"])
        events.flush()
