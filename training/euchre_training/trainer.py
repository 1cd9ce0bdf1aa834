"""The training loop."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import Bot
from euchre_agents.lineup import Lineup
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.network.checkpoint import load_network
from euchre_agents.network.devices import torch_threads
from euchre_agents.network.model import Network
from euchre_agents.specs import make, opened, weights_path
from euchre_agents.trust import require_trust, trust
from euchre_env.chance import child_seed
from euchre_env.errors import EuchreError
from euchre_evaluation.match import evaluate
from euchre_evaluation.provenance import Result, identities
from euchre_training.config import TrainConfig, overridden
from euchre_training.learner import Learner
from euchre_training.run_folder import Progress, RunFolder, SavedRun, holds_work
from euchre_training.selfplay import SelfPlay
from euchre_training.workers import Workers, joined, stop_requests

_PLAY, _LEARN, _REPORT = range(3)  # the streams of a run's seed
ADJUSTABLE = ("minutes", "hands", "threads", "device", "report_seconds", "report_hands")

OnProgress = Callable[[float, Progress], None]  # told the share done, after every round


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
        stack.enter_context(torch_threads(workers.threads(config.threads)))
        config, learner = _make_learner(config, saved)
        guest, teacher = stack.enter_context(opened(config.guest, _teacher(config) or config.guest))
        if config.device == "cuda" and not all(isinstance(a, Bot) for a in (guest, teacher)):
            raise EuchreError("on device cuda, `guest` and `init` can be only built-in rule bots")
        self_play = SelfPlay(config, Lineup([None, guest, teacher]))
        # One deal compiles the kernels, so that the run's minutes are all spent on training.
        self_play.play(Network.fast(learner.average, config.inputs), 1, seed=0, taught=False)
        progress = saved.progress if saved else Progress()
        _loop(config, progress, learner, self_play, guest, folder, workers, on_progress)
    finished = config.share_done(progress.hands, progress.seconds) >= 1
    return TrainResult(out, config, progress, finished, workers.leads)


def _loop(
    config: TrainConfig,
    progress: Progress,
    learner: Learner,
    self_play: SelfPlay,
    guest: Agent,
    folder: RunFolder,
    workers: Workers,
    on_progress: OnProgress | None,
) -> None:
    """Play a round, learn from it, and every so often report and save."""
    with stop_requests() as stop_asked:
        if workers.leads:
            folder.save(config, progress, learner)
        figures: dict[str, list[float]] = defaultdict(list)
        done = config.share_done(progress.hands, progress.seconds)
        last_tick, last_report, stopping = time.monotonic(), progress.seconds, False
        while done < 1 and not stopping:
            hands = config.hands_in_round(progress.hands, workers.count)
            taught = _teacher(config) is not None and done < config.init_share
            round_number = progress.rounds, workers.rank

            network = Network.fast(learner.average, config.inputs)
            seed = child_seed(config.seed, _PLAY, *round_number)
            decisions, habits = self_play.play(network, hands, seed, taught)
            learner.memory.add(decisions)

            fresh = sum(workers.gather(len(decisions.chosen)))
            steps = max(1, round(fresh / workers.count * config.reuse / config.batch_size))
            losses = learner.learn(steps, done, child_seed(config.seed, _LEARN, *round_number))

            # All processes go by the leader's clock, and stop together.
            now = time.monotonic()
            healthy = all(map(math.isfinite, losses.values())) and learner.is_finite()
            ticks, stops, health = zip(
                *workers.gather((now - last_tick, stop_asked.is_set(), healthy)), strict=True
            )
            if not all(health):
                raise EuchreError(
                    f"the loss is no longer a finite number, so training has stopped; the last "
                    f"good save is in {folder.path}. Check the reward, or lower learning_rate"
                )
            last_tick, stopping = now, any(stops)
            progress.count_round(hands * workers.count, fresh, ticks[0])
            done = config.share_done(progress.hands, progress.seconds)
            for name, figure in (losses | habits).items():
                figures[name].append(figure)

            due = progress.seconds - last_report >= config.report_seconds
            if workers.leads and (due or stopping or done >= 1):
                means = {name: fmean(values) for name, values in figures.items()}
                progress.add_report(means | _strength(config, learner, guest))
                folder.save(config, progress, learner)
                figures.clear()
                last_report = progress.seconds
            if on_progress and workers.leads:
                on_progress(done, progress)


def _strength(config: TrainConfig, learner: Learner, guest: Agent) -> dict[str, Any]:
    """A duplicate match against the guest, always on the same deals, for a smooth curve."""
    agent = NetworkAgent(learner.average, config.inputs)
    seed, threads = child_seed(config.seed, _REPORT), torch.get_num_threads()
    result = evaluate(
        agent, guest, hands=config.report_hands, seed=seed, rules=config.rules, threads=threads
    )
    return {name: getattr(result, name) for name in ("points_per_hand", "points_per_hand_ci")}


def _claim(stack: ExitStack, folder: RunFolder, resuming: bool) -> Any:
    """Lock the folder, and return its SavedRun if resuming."""
    if resuming and not folder.path.is_dir():
        raise EuchreError(f"there is no run to resume in {folder.path}")
    stack.enter_context(folder)
    if resuming:
        return SavedRun.load(folder.path)
    if holds_work(folder.path):
        raise EuchreError(f"{folder.path} is not empty: resume that run, or choose a new folder")
    return None


def _adjusted(config: TrainConfig, changes: dict[str, Any]) -> TrainConfig:
    adjusted = TrainConfig.of(overridden(config.to_dict(), changes))
    for name in changes.keys() - set(ADJUSTABLE):
        if getattr(adjusted, name) != getattr(config, name):
            raise EuchreError(f"a resumed run keeps its {name}, which is {getattr(config, name)!r}")
    return adjusted


def _teacher(config: TrainConfig) -> str | None:
    return None if config.init == "none" or weights_path(config.init) else config.init


def _make_learner(config: TrainConfig, saved: SavedRun | None) -> tuple[TrainConfig, Learner]:
    """A network given as `init` brings its architecture into the config."""
    for code in config.code():
        if saved:
            require_trust(code, "this run")
        else:
            trust(code)
    torch.manual_seed(config.seed)
    if saved is None and (start := weights_path(config.init)):
        module, architecture = load_network(start)
        config = replace(config, **vars(architecture))
    else:
        module = config.architecture.build()
    learner = Learner(module, config)
    if saved:
        learner.restore(saved.tensors)
    return config, learner
