"""Starting and resuming a training run. The loop itself is in `loop`."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from euchre_agents.bots.bot import Bot
from euchre_agents.network.checkpoint import load_model
from euchre_agents.network.models import Model
from euchre_agents.rollout.devices import torch_threads
from euchre_agents.specs import make, opened, weights_path
from euchre_agents.trust import require_trust, trust
from euchre_env.errors import EuchreError
from euchre_evaluation.provenance import Result, identities
from euchre_training.config import TrainConfig, overridden
from euchre_training.learner import Learner
from euchre_training.loop import Loop, OnProgress
from euchre_training.run_folder import Progress, RunFolder, SavedRun
from euchre_training.workers import joined

ADJUSTABLE = ("minutes", "hands", "threads", "device", "report_seconds", "report_hands")


@dataclass(frozen=True)
class TrainResult:
    folder: Path
    config: TrainConfig
    progress: Progress
    finished: bool  # False after Ctrl-C
    leader: bool  # under torchrun, only one process is, and only it has the reports

    def to_dict(self) -> dict[str, Any]:
        agents = identities({"trained": make(self.folder)})
        origin = Result(rules=self.config.rules, seed=self.config.seed, agents=agents)
        return origin.to_dict() | {"config": self.config.to_dict()} | self.progress.reports[-1]


def train(
    out: str | Path, config: TrainConfig | None = None, on_progress: OnProgress | None = None
) -> TrainResult:
    """Train a network into the new folder `out`, which then names the agent."""
    return _run(Path(out), config or TrainConfig(), {}, on_progress)


def resume(out: str | Path, on_progress: OnProgress | None = None, **changes: Any) -> TrainResult:
    """Go on with the run in `out`. `changes` may set its limits, threads, device and reports."""
    return _run(Path(out), None, changes, on_progress)


def _run(
    out: Path, new: TrainConfig | None, changes: dict[str, Any], on_progress: OnProgress | None
) -> TrainResult:
    with ExitStack() as stack:
        workers = stack.enter_context(joined())
        folder = RunFolder(out)
        saved = workers.from_leader(lambda: _claim(stack, folder, resuming=new is None))
        config = new or _adjusted(saved.config, changes)
        workers.use_device(config.device)
        stack.enter_context(torch_threads(max(1, workers.threads(config.threads) // 2)))
        config, learner = _make_learner(config, saved)
        teacher_spec = config.init if config.init_share else config.guest
        guest, teacher = stack.enter_context(opened(config.guest, teacher_spec))
        if config.device == "cuda" and not all(isinstance(a, Bot) for a in (guest, teacher)):
            raise EuchreError("on device cuda, `guest` and `init` can be only built-in rule bots")
        progress = saved.progress if saved else Progress()
        loop = Loop(config, progress, learner, guest, teacher, folder, workers)
        loop.run(on_progress)
    return TrainResult(out, config, progress, loop.share_done >= 1, workers.leads)


def _claim(stack: ExitStack, folder: RunFolder, resuming: bool) -> Any:
    """Lock the folder, and return its SavedRun if resuming."""
    folder.check(resuming)  # before a lock is put into a folder that is not ours
    stack.enter_context(folder)
    folder.check(resuming)
    return SavedRun.load(folder.path) if resuming else None


def _adjusted(config: TrainConfig, changes: dict[str, Any]) -> TrainConfig:
    adjusted = TrainConfig.of(overridden(config.to_dict(), changes))
    for name in changes.keys() - set(ADJUSTABLE):
        if getattr(adjusted, name) != getattr(config, name):
            raise EuchreError(f"a resumed run keeps its {name}, which is {getattr(config, name)!r}")
    return adjusted


def _make_learner(config: TrainConfig, saved: SavedRun | None) -> tuple[TrainConfig, Learner]:
    """A network given as `init` brings its architecture into the config."""
    for code in config.code():
        if saved:
            require_trust(code, "this run")
        else:
            trust(code)
    torch.manual_seed(config.seed)
    if saved is None and (start := weights_path(config.init)):
        module = load_model(start)
        config = replace(config, init_share=0, **vars(module.architecture))
    else:
        module = Model(config.architecture)
    if config.init == "none":
        config = replace(config, init_share=0)
    learner = Learner(module, config)
    if saved:
        learner.restore(saved.tensors)
    return config, learner
