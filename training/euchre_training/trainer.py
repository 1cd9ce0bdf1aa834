"""Starting and resuming a training run: its folder, settings, network and co-players.

`loop` then runs the algorithm, which is one of `algorithms` or a user's.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from euchre_agents.agent import Agent
from euchre_agents.devices.tensors import torch_threads
from euchre_agents.external.trust import require_trust, trust
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.network.models import Model
from euchre_agents.specs import make, runs_code, weights_path
from euchre_env.errors import EuchreError
from euchre_env.render.report import Report, Reported
from euchre_evaluation.matches.provenance import Result, identities
from euchre_training.algorithm import Algorithm
from euchre_training.algorithm_settings import load_algorithm, plain_values
from euchre_training.config import TrainConfig, overridden
from euchre_training.defaults import fill_auto_settings
from euchre_training.learning.learner import Learner
from euchre_training.learning.schedule import is_warm_start
from euchre_training.loop import TrainingLoop
from euchre_training.runs.co_players import open_co_players, open_on_every_rank
from euchre_training.runs.files import snapshots_in
from euchre_training.runs.folder import Origin, RunFolder, SavedRun
from euchre_training.runs.progress import Progress, RoundCallback, report_line
from euchre_training.runs.ranks import Ranks, with_ranks
from euchre_training.runs.run import Run

# A resumed run may change these settings, and no others.
_ADJUSTABLE = {
    "minutes",
    "hands",
    "threads",
    "device",
    "guest",
    "guest_partner_share",
    "guest_opponents_share",
    "report_seconds",
    "report_hands",
    "keep_every",
    "keep_count",
}

GuestCallback = Callable[[Progress], Any]
"""It is called after every round, and returns a new value of the setting `guest` or None."""


@dataclass(frozen=True)
class TrainResult(Reported):
    """A run's folder, its settings with every `auto` filled in, and how far it came."""

    folder: Path
    config: TrainConfig
    progress: Progress
    finished: bool  # This is False after a signal whose handler lets the program go on.
    leader: bool  # Under torchrun this is True only on rank 0, which alone has the reports.

    @property
    def snapshots(self) -> dict[int, Path]:
        """The files of the snapshots, by their hands of training, in rising order."""
        return snapshots_in(self.folder)

    def report(self) -> Report:
        lines: Report = [
            report_line(last, self.config.guests[0]) for last in self.progress.reports[-1:]
        ]
        return [*lines, f"Rate it with: euchre evaluate {self.folder} heuristic"]

    def to_dict(self) -> dict[str, Any]:
        """Return the result as `--json` prints it."""
        agents = identities({"trained": make(self.folder)})
        provenance = Result(rules=self.config.rules, seed=self.config.seed, agents=agents)
        return provenance.to_dict() | {"config": self.config.to_dict()} | self.progress.reports[-1]


def train(
    out: str | Path,
    config: TrainConfig | None = None,
    on_progress: RoundCallback | None = None,
    next_guest: GuestCallback | None = None,
) -> TrainResult:
    """Train a network by self-play into the new folder `out`, which then names the agent.

    After every round, `on_progress(fraction_done, progress)` is called, and `next_guest(progress)`
    may return new co-players as a value of the setting `guest`. On Ctrl-C or SIGTERM the run is
    saved before the signal is delivered. When torchrun restarts the program, the run resumes.
    """
    return _start(Path(out), config or TrainConfig(), on_progress, next_guest)


def resume(
    out: str | Path,
    on_progress: RoundCallback | None = None,
    next_guest: GuestCallback | None = None,
    **changes: Any,
) -> TrainResult:
    """Go on with the run in `out`.

    `changes` may set its limits, `threads`, `device`, and the settings that begin with `keep`,
    `report` or `guest`.
    """
    return _resume(Path(out), changes, on_progress, next_guest)


@with_ranks
def _start(
    ranks: Ranks,
    out: Path,
    config: TrainConfig,
    on_progress: RoundCallback | None,
    next_guest: GuestCallback | None,
) -> TrainResult:
    origin: Origin = {"launch": ranks.launch} if ranks.launch else {}
    with RunFolder(out, origin) as folder:
        saved = ranks.from_leader(lambda: _claim_for_new_run(folder, ranks))
        if saved:
            config = saved.config
        return train_in(folder, ranks, config, saved, on_progress, next_guest)


@with_ranks
def _resume(
    ranks: Ranks,
    out: Path,
    changes: dict[str, Any],
    on_progress: RoundCallback | None,
    next_guest: GuestCallback | None,
) -> TrainResult:
    with RunFolder(out, origin={}) as folder:
        saved = ranks.from_leader(lambda: folder.claim(resuming=True))
        assert saved is not None
        config = _adjusted(saved.config, changes)
        return train_in(folder, ranks, config, saved, on_progress, next_guest)


def train_in(
    folder: RunFolder,
    ranks: Ranks,
    config: TrainConfig,
    saved: SavedRun | None,
    on_progress: RoundCallback | None,
    next_guest: GuestCallback | None = None,
    co_player: Agent | None = None,
) -> TrainResult:
    """Train in a folder that the leader has claimed, going on from `saved` if there is one.

    A given `co_player` replaces the setting `guest`.
    """
    if saved:
        ranks.from_leader(lambda: _require_trusted_code(config))
    algorithm_type = load_algorithm(config.algorithm)
    if config.device == "cuda" and not algorithm_type.runs_on_cuda:
        raise EuchreError(f"the algorithm {config.algorithm} cannot run on device cuda: use cpu")
    ranks.use_device(config.device)
    if saved:
        init_network = None
        progress = _resumed_progress(saved)
    else:
        init_network = ranks.from_leader(lambda: _open_init_network(config))
        cores = ranks.count * ranks.threads(config.threads)
        config = ranks.from_leader(
            lambda: fill_auto_settings(config, algorithm_type, init_network, cores)
        )
        progress = Progress()

    # Learning gets half of the cores. Self-play has the others, and all once learning is done.
    learning_threads = max(1, ranks.threads(config.threads) // 2)
    with torch_threads(learning_threads), ExitStack() as agents, ExitStack() as co_player_stack:

        def open_agent(spec: str) -> Agent:
            ranks.from_leader(lambda: _check_agent_code(spec, resuming=saved is not None))
            return open_on_every_rank(agents, ranks, spec)

        model = _make_model(config, algorithm_type, init_network)
        co_players = open_co_players(co_player_stack, ranks, config, progress, co_player)
        run = Run(config, progress, co_players, ranks, open_agent)
        learner = Learner(run, model)
        algorithm = algorithm_type(learner, config.settings_for(algorithm_type))
        if saved:
            learner.restore(saved.tensors)
        elif ranks.count > 1:
            # Averaged gradients keep the ranks equal only if they start equal.
            learner.restore(ranks.from_leader(learner.state_tensors))

        def update_co_players() -> None:
            new_config = ranks.from_leader(lambda: _ask_for_co_players(run, next_guest))
            if new_config:
                co_player_stack.close()
                run.co_players = open_co_players(co_player_stack, ranks, new_config, progress)
                run.config = new_config

        TrainingLoop(run, algorithm, folder).train(on_progress, update_co_players)
    return TrainResult(
        folder.path, run.config, progress, finished=run.fraction_done >= 1, leader=ranks.is_leader
    )


def _claim_for_new_run(folder: RunFolder, ranks: Ranks) -> SavedRun | None:
    """Lock an empty folder or, after a restart, one with the run that this launch started."""
    saved = folder.claim(resuming=ranks.restarted and folder.holds_run())
    if saved and saved.origin.get("launch") != ranks.launch:
        raise folder.not_empty_error()
    return saved


def _resumed_progress(saved: SavedRun) -> Progress:
    """A warm start that has ended by the saved limits stays ended under any new ones."""
    progress = saved.progress
    if not is_warm_start(saved.config, progress, progress.hands):
        progress.warmed_up = True
    return progress


def _require_trusted_code(config: TrainConfig) -> None:
    """A saved run may come from elsewhere, so the code that it names does not run unasked."""
    for code in config.user_code():
        require_trust(code, "this run")


def _open_init_network(config: TrainConfig) -> StoredNetwork | None:
    """Trust the code that a new run names, and return the network that `init` names, if any."""
    for code in config.user_code():
        trust(code)
    path = weights_path(config.init)
    return StoredNetwork(path) if path else None


def _check_agent_code(spec: str, resuming: bool) -> None:
    """An algorithm's settings may name code too, which is trusted as the trainer's own are."""
    if runs_code(spec) and resuming:
        require_trust(spec, "this run")
    elif runs_code(spec):
        trust(spec)


def _make_model(
    config: TrainConfig, algorithm: type[Algorithm], init_network: StoredNetwork | None
) -> Model:
    torch.manual_seed(config.seed)
    model = Model(replace(config.architecture, separate_scores=algorithm.trains_points))
    if init_network:
        model.module.load_state_dict(init_network.model().module.state_dict())
    return model


def _ask_for_co_players(run: Run, next_guest: GuestCallback | None) -> TrainConfig | None:
    """Return the run's config with the new co-players, or None if they stay."""
    guest = next_guest(run.progress) if next_guest else None
    if guest is None:
        return None
    return _adjusted(run.config, {"guest": guest})


def _adjusted(config: TrainConfig, changes: dict[str, Any]) -> TrainConfig:
    """Apply `changes` to the settings of a run that has begun."""
    settings = config.to_dict()
    if changes.get("algorithm", config.algorithm) != config.algorithm:
        raise EuchreError(f"a resumed run keeps its algorithm, which is {config.algorithm!r}")
    adjusted = TrainConfig.of(overridden(settings, changes))
    if adjusted.algorithm_settings != config.algorithm_settings:
        # The values for a user's algorithm are still text, and only its class can convert them.
        _require_trusted_code(config)
        converted = plain_values(adjusted.settings_for(load_algorithm(config.algorithm)))
        adjusted = replace(adjusted, algorithm_settings=converted)
    for name in changes.keys() - _ADJUSTABLE:
        if getattr(adjusted, name) != getattr(config, name):
            raise EuchreError(f"a resumed run keeps its {name}, which is {getattr(config, name)!r}")
    if "guest" in changes:
        for code in adjusted.guest_code():
            trust(code)  # The caller has just named it.
    return adjusted
