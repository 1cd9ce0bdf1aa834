"""Starting and resuming a training run. The loop itself is in `loop`."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from euchre_agents.agent import Agent
from euchre_agents.devices.tensors import torch_threads
from euchre_agents.external.trust import require_trust, trust
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.network.models import Model
from euchre_agents.specs import make, weights_path
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.provenance import Result, identities
from euchre_training.config import TrainConfig, overridden
from euchre_training.defaults import completed
from euchre_training.learning.learner import Learner
from euchre_training.loop import Loop, RoundCallback
from euchre_training.runs.co_players import open_co_players
from euchre_training.runs.files import snapshots_in
from euchre_training.runs.folder import Origin, Progress, RunFolder, SavedRun
from euchre_training.runs.workers import Workers, with_workers
from euchre_training.selfplay.rewards import load_reward

ADJUSTABLE = (
    "minutes", "hands", "threads", "device", "guest", "guest_partner_share",
    "guest_opponents_share", "report_seconds", "report_hands", "keep_every",
)  # fmt: skip

GuestCallback = Callable[[Progress], Any]


@dataclass(frozen=True)
class TrainResult:
    """A run's folder, its settings with none left open, and how far it came."""

    folder: Path
    config: TrainConfig
    progress: Progress
    finished: bool  # False after a signal whose handler lets the program go on
    leader: bool  # under torchrun, only one process is, and only it has the reports

    @property
    def snapshots(self) -> dict[int, Path]:
        """What `keep_every` has kept, by hands, in order."""
        return snapshots_in(self.folder)

    def to_dict(self) -> dict[str, Any]:
        """The result as it is printed by `--json`."""
        agents = identities({"trained": make(self.folder)})
        origin = Result(rules=self.config.rules, seed=self.config.seed, agents=agents)
        return origin.to_dict() | {"config": self.config.to_dict()} | self.progress.reports[-1]


def train(
    out: str | Path,
    config: TrainConfig | None = None,
    on_progress: RoundCallback | None = None,
    next_guest: GuestCallback | None = None,
) -> TrainResult:
    """Train a network into the new folder `out`, which then names the agent.

    `next_guest(progress)` is asked after every round, and gives a new value of `guest` or None.
    On Ctrl-C or SIGTERM the run is saved, and then the signal takes its course.
    """
    return _start(Path(out), config or TrainConfig(), on_progress, next_guest)


def resume(
    out: str | Path,
    on_progress: RoundCallback | None = None,
    next_guest: GuestCallback | None = None,
    **changes: Any,
) -> TrainResult:
    """Go on with the run in `out`. `changes` may set its limits, threads, device, reports,
    snapshots, and the guest and its shares."""
    return _resume(Path(out), changes, on_progress, next_guest)


@with_workers
def _start(
    workers: Workers,
    out: Path,
    config: TrainConfig,
    on_progress: RoundCallback | None,
    next_guest: GuestCallback | None,
) -> TrainResult:
    origin: Origin = {"launch": workers.launch} if workers.launch else {}
    with RunFolder(out, origin) as folder:
        saved = workers.from_leader(lambda: _claim_for_new_run(folder, workers))
        if saved:
            config = saved.config
        return train_in(folder, workers, config, saved, on_progress, next_guest)


@with_workers
def _resume(
    workers: Workers,
    out: Path,
    changes: dict[str, Any],
    on_progress: RoundCallback | None,
    next_guest: GuestCallback | None,
) -> TrainResult:
    with RunFolder(out, origin={}) as folder:
        saved = workers.from_leader(lambda: folder.claim(resuming=True))
        assert saved is not None
        config = _adjusted(saved.config, changes)
        return train_in(folder, workers, config, saved, on_progress, next_guest)


def train_in(
    folder: RunFolder,
    workers: Workers,
    config: TrainConfig,
    saved: SavedRun | None,
    on_progress: RoundCallback | None,
    next_guest: GuestCallback | None = None,
    guest: Agent | None = None,
) -> TrainResult:
    """Train in a claimed folder, from `saved` if given. A `guest` stands in for the config's."""
    with ExitStack() as stack:
        workers.use_device(config.device)
        # Self-play has the other cores, and takes these too whenever learning is done.
        stack.enter_context(torch_threads(max(1, workers.threads(config.threads) // 2)))
        config, learner = _make_learner(config, saved, workers)
        progress = saved.progress if saved else Progress()
        reward, co_player_stack = load_reward(config.reward), stack.enter_context(ExitStack())
        company = open_co_players(
            co_player_stack, workers, config, _is_taught(config, progress), guest
        )
        loop = Loop(config, progress, learner, company, reward, folder, workers)

        def change_guest() -> None:
            if changed := workers.from_leader(
                lambda: _with_guest(loop.config, next_guest, progress)
            ):
                co_player_stack.close()
                loop.company = open_co_players(
                    co_player_stack, workers, changed, _is_taught(changed, progress)
                )
                loop.config = changed

        loop.run(on_progress, change_guest)
    return TrainResult(folder.path, loop.config, progress, loop.share_done >= 1, workers.leads)


def _is_taught(config: TrainConfig, progress: Progress) -> bool:
    return config.init_share > 0 and not progress.warmed_up


def _with_guest(
    config: TrainConfig, next_guest: GuestCallback | None, progress: Progress
) -> TrainConfig | None:
    if not next_guest or (guest := next_guest(progress)) is None:
        return None
    return _adjusted(config, {"guest": guest})


def _claim_for_new_run(folder: RunFolder, workers: Workers) -> SavedRun | None:
    """Lock an empty folder or, after a restart, one with the run that this launch started."""
    saved = folder.claim(resuming=workers.restarted and folder.holds_run())
    if saved and saved.origin.get("launch") != workers.launch:
        raise folder.not_empty_error()
    return saved


def _adjusted(config: TrainConfig, changes: dict[str, Any]) -> TrainConfig:
    adjusted = TrainConfig.of(overridden(config.to_dict(), changes))
    for name in changes.keys() - set(ADJUSTABLE):
        if getattr(adjusted, name) != getattr(config, name):
            raise EuchreError(f"a resumed run keeps its {name}, which is {getattr(config, name)!r}")
    for code in adjusted.guest_code() if "guest" in changes else ():
        trust(code)  # the caller named it
    return adjusted


def _make_learner(
    config: TrainConfig, saved: SavedRun | None, workers: Workers
) -> tuple[TrainConfig, Learner]:
    """The learner, and the config with nothing left open."""
    start = workers.from_leader(lambda: _check_start(config, resuming=saved is not None))
    if saved is None:
        cores = workers.count * workers.threads(config.threads)
        config = workers.from_leader(lambda: completed(config, start, cores))
    torch.manual_seed(config.seed)
    model = start.model() if start else Model(config.architecture)
    model.architecture = config.architecture  # which may differ in `candidates`
    learner = Learner(model, config)
    if saved:
        learner.restore(saved.tensors)
    return config, learner


def _check_start(config: TrainConfig, resuming: bool) -> StoredNetwork | None:
    """Settle the trust in a user's code. Returns the network that a new run goes on from."""
    for code in config.code():
        if resuming:
            require_trust(code, "this run")
        else:
            trust(code)
    path = None if resuming else weights_path(config.init)
    return StoredNetwork(path) if path else None
