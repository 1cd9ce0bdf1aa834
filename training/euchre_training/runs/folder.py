"""A training run on disk, stored so that it survives being killed at any moment.

`state.safetensors` is the one source of truth, and is replaced whole at each report. The agent's
weights and the logs are written from it afterwards, and again on every resume.
"""

import json
import logging
import sys
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import TypeAdapter, ValidationError
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from euchre_agents.network.checkpoint import SafetensorsFile, save_network, write_tensors
from euchre_agents.network.models import Model
from euchre_agents.specs import RUN_WEIGHTS, as_built_in
from euchre_env._support.files import SCRATCH_SUFFIX
from euchre_env._support.locks import is_empty_folder, locked_folder
from euchre_env._support.validation import first_problem
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig, convert_specs
from euchre_training.runs.algorithm_state import split_state
from euchre_training.runs.budget import is_warm_start
from euchre_training.runs.files import (
    METRICS_FILE,
    SNAPSHOTS,
    STATE_FILE,
    snapshot_path,
    snapshots_in,
)
from euchre_training.runs.progress import Progress
from euchre_training.runs.run import Run

FORMAT = 4

_SETTINGS_ONLY_IN_FORMAT_1 = ("temperature", "rival_spread", "rival_floor", "early_share")
_SCRATCH_FILES = (f".{STATE_FILE}.*", f".{RUN_WEIGHTS}.*", f"{SNAPSHOTS}/.*")
_NOT_PLOTTED = ("hands", "time", "first_round")  # These only place a report on the axes.

Origin = dict[str, str | None]
"""What started a run. By this, a command that is given again knows the run to be its own."""

_log = logging.getLogger("euchre")


@dataclass(frozen=True)
class _Description:
    """The metadata of a state file. The last three fields are new in format 4."""

    kind: Literal["run"]
    config: dict[str, Any]
    progress: Progress
    origin: Origin = field(default_factory=dict)
    opponent: str | None = None
    input_hashes: dict[str, str | None] = field(default_factory=dict)
    algorithm_state: str = "{}"


@dataclass(frozen=True)
class SavedRun:
    """The contents of a run's state file. `tensors` are the learner's and the algorithm's."""

    config: TrainConfig
    progress: Progress
    tensors: dict[str, Tensor]
    origin: Origin
    opponent: str | None  # The progress matches are against this spec, from format 4 on.
    input_hashes: dict[str, str | None]
    algorithm_state: str  # This is the JSON that `split_state` gave.

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / STATE_FILE
        stored = SafetensorsFile(path, newest_format=FORMAT)
        try:
            description = TypeAdapter(_Description).validate_python(stored.metadata)
        except ValidationError as error:
            problem = first_problem(error)
            raise EuchreError(f"{path} does not describe a training run: {problem}") from None
        settings = {"play_temperature": 0} | description.config  # Formats 1 to 3 are greedy.
        if stored.format == 1:
            settings = _upgrade_format_1(settings)
        config = convert_specs(TrainConfig.of(settings), as_built_in)
        progress = description.progress
        # A warm start that has ended by the saved limits stays ended under any new ones.
        if not is_warm_start(config, progress, progress.hands):
            progress.warmed_up = True
        return cls(
            config=config,
            progress=progress,
            tensors=stored.tensors(),
            origin=description.origin,
            opponent=description.opponent,
            input_hashes=description.input_hashes,
            algorithm_state=description.algorithm_state,
        )


def _upgrade_format_1(settings: dict[str, Any]) -> dict[str, Any]:
    """Such a run chose among all legal actions, and only `init_share` limited its warm start."""
    kept = {name: settings[name] for name in settings if name not in _SETTINGS_ONLY_IN_FORMAT_1}
    return kept | {"candidates": False, "init_hands": sys.maxsize}


class RunFolder:
    """A run's folder. `claim` locks it, and the end of a `with` block releases it."""

    def __init__(self, path: Path, origin: Origin) -> None:
        self.path = path
        self._origin = origin  # A resumed run keeps the one that it was saved with.
        self._resources = ExitStack()
        self._tensorboard: SummaryWriter | None = None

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

    def remove_unsaved_work(self, saved_hands: int) -> None:
        """Remove the snapshots and half-written files that a killed run left after its save."""
        for hands, path in snapshots_in(self.path).items():
            if hands > saved_hands:
                path.unlink()
        for pattern in _SCRATCH_FILES:
            for half_written in self.path.glob(pattern + SCRATCH_SUFFIX):
                half_written.unlink()

    def save(
        self, run: Run, network: Model, tensors: dict[str, Tensor], algorithm_state: dict[str, Any]
    ) -> None:
        """Save the run with its learner's `tensors`, and then `network` and the logs."""
        config = run.config
        progress = run.progress
        state_text, state_tensors = split_state(algorithm_state)
        description = _Description(
            kind="run",
            config=config.to_dict(),
            progress=progress,
            origin=self._origin,
            opponent=run.opponent.spec,
            input_hashes=dict(run.input_hashes),
            algorithm_state=state_text,
        )
        metadata = {"format": FORMAT} | asdict(description)
        write_tensors(self.path / STATE_FILE, tensors | state_tensors, metadata)

        save_network(
            self.path / RUN_WEIGHTS, network, config.rules, progress.hands, config.play_temperature
        )
        try:
            self._write_metrics(progress.reports)
            self._log_to_tensorboard(progress.reports[-1] if progress.reports else {})
        except OSError as error:
            raise EuchreError(f"cannot write to {self.path}: {error.strerror}") from None

    def save_snapshot(self, hands: int, config: TrainConfig, network: Model) -> None:
        path = snapshot_path(self.path, hands)
        path.parent.mkdir(exist_ok=True)
        save_network(path, network, config.rules, hands, config.play_temperature)

    def _check_contents(self, resuming: bool) -> None:
        if resuming and not self.holds_run():
            raise EuchreError(f"there is no run to resume in {self.path}: start it as a new one")
        if not resuming and not is_empty_folder(self.path):
            raise self.not_empty_error()

    def _write_metrics(self, reports: list[dict[str, Any]]) -> None:
        """Write over the file in place, because Windows cannot replace one that a reader holds.

        The earlier lines stay the same, so the reader sees the file grow.
        """
        path = self.path / METRICS_FILE
        lines = "".join(json.dumps(report) + "\n" for report in reports)
        try:
            with path.open("r+b" if path.exists() else "wb") as file:
                file.write(lines.encode())
                file.truncate()
        except PermissionError as error:
            # Some readers on Windows, such as spreadsheets, also keep writers out.
            _log.warning("Cannot write %s until a later save: %s.", path, error.strerror)

    def _log_to_tensorboard(self, report: dict[str, Any]) -> None:
        hands = report.get("hands", 0)
        if self._tensorboard is None:
            self._wait_for_unused_second()
            # A resumed run logs its last report again, in case it was killed before logging it.
            # `purge_step` makes TensorBoard drop the earlier copy.
            self._tensorboard = SummaryWriter(self.path, purge_step=hands)
            self._resources.callback(self._tensorboard.close)
        for name, value in report.items():
            if name not in _NOT_PLOTTED and isinstance(value, int | float):
                self._tensorboard.add_scalar(name, value, hands, report["time"])
        self._tensorboard.flush()

    def _wait_for_unused_second(self) -> None:
        """Make sure that a new event file's name sorts after those of the earlier ones.

        TensorBoard reads the files in the order of their names. A name starts with the time in
        whole seconds, and the rest of it is in no useful order.
        """
        while any(self.path.glob(f"events.out.tfevents.{int(time.time())}.*")):
            time.sleep(1 - time.time() % 1)
