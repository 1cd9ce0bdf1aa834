"""Starting and resuming a training run: its folder, settings, network and co-players.

`loop` then runs the algorithm, which is one of `algorithms` or a user's.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch

from euchre_agents.agent import Agent
from euchre_agents.devices.tensors import torch_threads
from euchre_agents.network.checkpoint import StoredNetwork
from euchre_agents.network.models import Model
from euchre_agents.specs import as_built_in, make, parse, printable_spec, runs_code
from euchre_env._support.manifest import Manifest
from euchre_env._support.shell import shell_command
from euchre_env.errors import EuchreError
from euchre_env.render.report import Report, Reported
from euchre_evaluation.matches.provenance import Result, identities
from euchre_training.algorithm import Algorithm
from euchre_training.algorithm_settings import load_algorithm
from euchre_training.config import NO_INIT, TrainConfig, accept_specs, convert_specs
from euchre_training.defaults import fill_auto_settings
from euchre_training.learning.learner import Learner
from euchre_training.loop import TrainingLoop
from euchre_training.runs.algorithm_state import join_state
from euchre_training.runs.co_players import open_co_players, open_on_every_rank
from euchre_training.runs.files import snapshots_in
from euchre_training.runs.folder import Origin, RunFolder, SavedRun
from euchre_training.runs.input_files import agents_manifest
from euchre_training.runs.progress import Progress, RoundCallback, report_line
from euchre_training.runs.ranks import Ranks, with_ranks
from euchre_training.runs.resuming import adjusted, authorize, files_in_use, resumed_config
from euchre_training.runs.run import Opponent, Run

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
        lines: Report = [report_line(last) for last in self.progress.reports[-1:]]
        agents = (printable_spec(self.folder), printable_spec("builtin:heuristic"))
        return [*lines, f"Rate it with: {shell_command('euchre', 'evaluate', *agents)}"]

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
    """Train a network by self-play into the new or empty folder `out`, which then names the agent.

    After every round, `on_progress(fraction_done, progress)` is called, and `next_guest(progress)`
    may return new co-players as a value of the setting `guest`. The next round has been played by
    then, so they first play in the round after that. The progress matches stay against the first
    co-player that the run started with, so all reports lie on one curve.

    On Ctrl-C or SIGTERM, the round is finished and the run is saved before the signal is delivered.
    Ctrl-C then raises `KeyboardInterrupt`. After `kill -9`, a full disk or a loss that turns NaN,
    the run is as it was at its last report.

    With `hands`, a seed gives the same weights on the same machine and threads, unless the run is
    interrupted. With `minutes` the schedule follows the clock, which counts the progress matches
    but not starting up. The clocks stand still whenever Numba compiles.

    On `device="cuda"`, dealing, play, encoding and learning all stay on the GPU. The co-players and
    the teacher must then be built-in rule bots, though `init` may be a network to fine-tune. Of the
    built-in algorithms, only `rollouts` runs there.
    """
    return _start(Path(out), config or TrainConfig(), on_progress, next_guest)


def resume(
    out: str | Path,
    on_progress: RoundCallback | None = None,
    next_guest: GuestCallback | None = None,
    *,
    assume_unchanged: bool = False,
    **changes: Any,
) -> TrainResult:
    """Go on with the run in `out` from its last save.

    Replay buffers start empty, unless the algorithm saves them. Any snapshot that is newer than the
    save is removed, and the logs have no gap or repeat.

    `changes` may set its limits, `threads`, `device`, and the settings that begin with `keep`,
    `report` or `guest`. A new budget counts from the run's start, and replaces both `minutes` and
    `hands`. A larger one raises the learning rate again, but a warm start that has ended does not
    come back.

    The run is refused if a file that it still uses has changed: that of `algorithm`, `network` or
    `reward`, or that of a co-player, a teacher or the progress matches' opponent. The modules that
    those files import are not checked. With `assume_unchanged`, it goes on with the files as they
    are now.
    """
    return _resume(Path(out), changes, assume_unchanged, on_progress, next_guest)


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
            config = ranks.from_leader(lambda: resumed_config(out, saved, {}))
        return train_in(folder, ranks, config, saved, on_progress, next_guest)


@with_ranks
def _resume(
    ranks: Ranks,
    out: Path,
    changes: dict[str, Any],
    assume_unchanged: bool,
    on_progress: RoundCallback | None,
    next_guest: GuestCallback | None,
) -> TrainResult:
    with RunFolder(out, origin={}) as folder:
        saved = ranks.from_leader(lambda: folder.claim(resuming=True))
        assert saved is not None
        config = ranks.from_leader(lambda: resumed_config(out, saved, changes, assume_unchanged))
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
    resuming = saved is not None
    if not resuming:
        config = ranks.from_leader(lambda: accept_specs(config))
    progress = saved.progress if saved else Progress()
    opponent_spec = saved.opponent if saved and saved.opponent else config.guests[0]
    code = [*config.user_code(), *filter(runs_code, [opponent_spec])]
    ranks.from_leader(lambda: authorize(code, resuming))

    algorithm_type = load_algorithm(config.algorithm)
    if config.device == "cuda" and not algorithm_type.runs_on_cuda:
        raise EuchreError(f"the algorithm {config.algorithm} cannot run on device cuda: use cpu")
    ranks.use_device(config.device)
    init_network = None
    if not resuming:
        init_network = ranks.from_leader(lambda: _open_init_network(config))
        cores = ranks.threads(config.threads)
        config = ranks.from_leader(
            lambda: fill_auto_settings(config, algorithm_type, init_network, cores, ranks.count)
        )
    files = ranks.from_leader(lambda: files_in_use(config, progress, opponent_spec))

    # Learning gets half of the cores. Self-play has the others, and all once learning is done.
    learning_threads = max(1, ranks.threads(config.threads) // 2)
    with torch_threads(learning_threads), ExitStack() as agents, ExitStack() as later_co_players:

        def open_for_algorithm(spec: str) -> Agent:
            if resuming:
                spec = as_built_in(spec)  # It was accepted when the run started.
            ranks.from_leader(lambda: authorize(filter(runs_code, [spec]), resuming))
            return open_on_every_rank(agents, ranks, spec)

        model = _make_model(config, algorithm_type, init_network)
        open_once = cache(partial(open_on_every_rank, agents, ranks))
        co_players = open_co_players(open_once, config, progress, co_player)
        opponent = Opponent(opponent_spec, co_player or _open_opponent(open_once, opponent_spec))
        run = Run(config, progress, co_players, opponent, files.hashes, ranks, open_for_algorithm)
        learner = Learner(run, model)
        algorithm = algorithm_type(learner, config.settings_for(algorithm_type))
        if saved:
            learner.restore(saved.tensors)
            if state := join_state(saved.algorithm_state, saved.tensors, learner.device):
                algorithm.load_state_dict(state)
        elif ranks.count > 1:
            # Averaged gradients keep the ranks equal only if they start equal.
            learner.restore(ranks.from_leader(learner.state_tensors))

        after_round = partial(_update_co_players, run, next_guest, later_co_players)
        TrainingLoop(run, algorithm, folder).train(on_progress, after_round)
    return TrainResult(
        folder=folder.path,
        config=convert_specs(run.config, printable_spec),
        progress=progress,
        finished=run.fraction_done >= 1,
        leader=ranks.is_leader,
    )


def _claim_for_new_run(folder: RunFolder, ranks: Ranks) -> SavedRun | None:
    """Lock an empty folder or, after a restart, one with the run that this launch started."""
    saved = folder.claim(resuming=ranks.restarted and folder.holds_run())
    if saved and saved.origin.get("launch") != ranks.launch:
        raise folder.not_empty_error()
    return saved


def _open_init_network(config: TrainConfig) -> StoredNetwork | None:
    """Return the network to fine-tune, if `init` names one."""
    if config.init == NO_INIT:
        return None
    init = parse(config.init)
    if init.temperature:
        raise EuchreError(
            f"init {printable_spec(config.init)} has a temperature, but fine-tuning takes only "
            "a network's weights: leave out the @ and the number after it"
        )
    return StoredNetwork(init.path) if init.kind == "network" and init.path else None


def _open_opponent(open_agent: Callable[[str], Agent], spec: str) -> Agent:
    """It may have left the pool, so an error says what the run still needs it for."""
    try:
        return open_agent(spec)
    except EuchreError as error:
        raise EuchreError(f"the run's progress matches are against {spec}: {error}") from None


def _make_model(
    config: TrainConfig, algorithm: type[Algorithm], init_network: StoredNetwork | None
) -> Model:
    torch.manual_seed(config.seed)
    model = Model(replace(config.architecture, separate_scores=algorithm.trains_points))
    if init_network:
        model.module.load_state_dict(init_network.model().module.state_dict())
    return model


def _update_co_players(run: Run, next_guest: GuestCallback | None, stack: ExitStack) -> None:
    """Seat the co-players that `next_guest` returns, if any. `stack` holds its last ones."""

    def ask() -> tuple[TrainConfig, Manifest] | None:
        guest = next_guest(run.progress) if next_guest else None
        if guest is None:
            return None
        config = adjusted(run.config, {"guest": guest})
        # The opponent stays as it was loaded, and so does its hash.
        return config, agents_manifest(set(config.guests) - {run.opponent.spec})

    if answer := run.ranks.from_leader(ask):
        run.config, new_files = answer
        run.input_hashes = {**run.input_hashes, **new_files.hashes}
        stack.close()
        open_agent = partial(open_on_every_rank, stack, run.ranks)
        run.co_players = open_co_players(open_agent, run.config, run.progress)
