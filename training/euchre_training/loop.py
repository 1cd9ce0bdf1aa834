"""The training loop: it runs an algorithm's rounds until the budget is spent, reports and saves.

Collecting and learning overlap. While one round is learned from, the next is played with the
weights from before, so the policy that collects lags by one round.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any, NamedTuple

import torch

from euchre_agents.network.torch_agent import snapshot_agent
from euchre_agents.specs import printable_spec
from euchre_env._support.threads import map_during, slices
from euchre_env.core.rng import child_seed
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.match import Match, Size
from euchre_evaluation.matches.play import play
from euchre_training.algorithm import Algorithm
from euchre_training.runs.budget import (
    hands_in_round,
    is_part_finished,
    is_warm_start,
    snapshot_due,
)
from euchre_training.runs.folder import RunFolder
from euchre_training.runs.progress import RoundCallback, Snapshot
from euchre_training.runs.run import PLAY_STREAM, REPORT_STREAM, Run
from euchre_training.runs.signals import deferred_signals
from euchre_training.runs.stopwatch import running_stopwatch
from euchre_training.selfplay.rewards import load_reward
from euchre_training.selfplay.self_play import BIDDING_RATES, SelfPlay

_TRIAL_HANDS = 8
_GPU_CHUNK_HANDS = 1 << 19  # A round is played in chunks, and this many hands fit on a GPU.


class _Round(NamedTuple):
    """What one rank collected in one round."""

    hands: int
    chunks: list[Any]  # These are the results of the algorithm's `collect`.
    decisions: int
    bidding_rates: dict[str, float]


class TrainingLoop:
    """Every rank runs this loop. Only the leader reports and writes to the folder."""

    def __init__(self, run: Run, algorithm: Algorithm, folder: RunFolder) -> None:
        self.run = run
        self.algorithm = algorithm
        self.learner = algorithm.learner
        self.folder = folder
        self._reward = load_reward(run.config.reward)
        self._collected: _Round | None = None  # This round has not been learned from yet.

    def train(self, on_progress: RoundCallback | None, after_round: Callable[[], None]) -> None:
        """Train until the budget is spent or a signal comes. Either way, the run is saved."""
        run = self.run
        progress = run.progress
        ranks = run.ranks
        self._play_trial_hands()

        with deferred_signals() as signal_received, running_stopwatch() as stopwatch:
            if ranks.is_leader:
                self.folder.remove_unsaved_work(progress.hands)
                self._save()
            metrics: dict[str, list[float]] = defaultdict(list)
            last_report_seconds = progress.seconds
            stopwatch.lap()  # The budget starts after that save.
            stopping = run.fraction_done >= 1
            while not stopping:
                hands_before = progress.hands
                done_before = run.fraction_done
                for name, value in self._train_round().items():
                    metrics[name].append(value)

                # The ranks wait for one that compiles, and only its own lap leaves that time out.
                wall_laps, cpu_laps = zip(*ranks.gather(stopwatch.lap()), strict=True)
                progress.seconds += min(wall_laps)
                progress.cpu_seconds += sum(cpu_laps)
                stopping = any(ranks.gather(signal_received())) or run.fraction_done >= 1

                if ranks.is_leader:
                    self._keep_snapshot(hands_before, done_before)
                after_round()
                report_due = progress.seconds - last_report_seconds >= run.config.report_seconds
                if report_due or stopping:
                    if ranks.is_leader:
                        self._report(metrics)
                    metrics.clear()
                    # The interval starts after the report, or a slow one would follow every round.
                    last_report_seconds = progress.seconds + stopwatch.wall_seconds()
                if ranks.is_leader and on_progress:
                    on_progress(run.fraction_done, progress)

    def _play_trial_hands(self) -> None:
        """Meet errors before anything is saved, and compile while Ctrl-C still acts at once."""
        progress = self.run.progress
        begins_warm = is_warm_start(self.run.config, progress, progress.hands)
        phases = [True, False] if begins_warm and not progress.warmed_up else [False]
        for warm_start in phases:
            self_play = self._self_play(seed=0, warm_start=warm_start)
            self.algorithm.collect(self_play.for_chunk(slice(0, _TRIAL_HANDS)))
        self._progress_match(_TRIAL_HANDS)

    def _train_round(self) -> dict[str, float]:
        """Learn from one round, and meanwhile collect the next. Returns the round's metrics."""
        progress = self.run.progress
        ranks = self.run.ranks
        collected = self._collected or self._collect(progress.rounds, progress.hands, lambda: None)
        hands_after = progress.hands + collected.hands * ranks.count

        def learn() -> None:
            self.learner.start_round()
            self.algorithm.learn(collected.chunks)

        self._collected = self._collect(progress.rounds + 1, hands_after, learn)
        metrics = collected.bidding_rates | self.learner.finish_round()
        self._require_finite(metrics)
        progress.rounds += 1
        progress.hands = hands_after
        progress.decisions += sum(ranks.gather(collected.decisions))
        return metrics

    def _collect(self, number: int, hands_before: int, meanwhile: Callable[[], None]) -> _Round:
        """Play a round with the current weights, while this thread first runs `meanwhile`."""
        run = self.run
        config = run.config
        if not is_warm_start(config, run.progress, hands_before):
            run.progress.warmed_up = True
        seed = child_seed(config.seed, PLAY_STREAM, number, run.ranks.rank)
        self_play = self._self_play(seed, warm_start=not run.progress.warmed_up)
        hands = hands_in_round(config, hands_before, run.ranks.count)
        chunk_hands = _GPU_CHUNK_HANDS if config.device == "cuda" else self.algorithm.chunk_hands
        chunks = [self_play.for_chunk(part) for part in slices(hands, chunk_hands)]

        def collect(chunk: SelfPlay) -> Any:
            # CUDA's current device is set for each thread, and this may run on a new one.
            with torch.cuda.device_of(chunk.bidding_counts):  # type: ignore[no-untyped-call]
                return self.algorithm.collect(chunk)

        agents = [*run.co_players.agents, *self.learner.opened_agents]
        threads = run.threads if all(agent.thread_safe for agent in agents) else 1
        results = map_during(meanwhile, collect, chunks, threads)
        rates = {}
        if hands_played := sum(chunk.hands_played for chunk in chunks):
            counts = torch.stack([chunk.bidding_counts for chunk in chunks]).sum(0)
            rates = dict(zip(BIDDING_RATES, (counts / hands_played).tolist(), strict=True))
        return _Round(hands, results, sum(chunk.decisions for chunk in chunks), rates)

    def _self_play(self, seed: int, warm_start: bool) -> SelfPlay:
        learner = self.learner
        model = learner.ema_network if self.algorithm.collects_with_ema else learner.network
        run = self.run
        return SelfPlay(
            run.config,
            model,
            run.co_players,
            self._reward,
            seed,
            warm_start,
            learner.added_networks,
        )

    def _keep_snapshot(self, hands_before: int, done_before: float) -> None:
        config = self.run.config
        progress = self.run.progress
        hands = snapshot_due(config, hands_before, progress.hands)
        if hands is None and is_part_finished(config, done_before, self.run.fraction_done):
            hands = progress.hands
        if hands is not None:
            self.folder.save_snapshot(hands, config, self.learner.ema_network)
            progress.snapshots.append(Snapshot(hands, progress.cpu_seconds, self.run.fraction_done))

    def _require_finite(self, metrics: dict[str, float]) -> None:
        """Stop every rank if any has diverged, before that can replace the last good save."""
        weights = self.learner.ema_network.parameters()
        finite_weights = all(tensor.isfinite().all() for tensor in weights)
        finite_metrics = all(map(math.isfinite, metrics.values()))
        if not all(self.run.ranks.gather(finite_weights and finite_metrics)):
            raise EuchreError(
                "the loss is no longer a finite number, so training has stopped; the last good "
                f"save is in {self.folder.path}. Check the reward, or lower learning_rate"
            )

    def _report(self, metrics: dict[str, list[float]]) -> None:
        means = {name: fmean(values) for name, values in metrics.items()}
        strength = self._progress_match(self.run.config.report_hands)
        self.run.progress.add_report(means | strength)
        self._save()

    def _progress_match(self, hands: int) -> dict[str, Any]:
        """Play the run's opponent in duplicate, always on the same deals for a smooth curve."""
        run = self.run
        agent = snapshot_agent(self.learner.ema_network).at_temperature(run.config.play_temperature)
        seed = child_seed(run.config.seed, REPORT_STREAM)
        match = Match(agent, run.opponent.agent, Size.hands(hands), seed, run.config.rules)
        result = play(match, threads=run.threads).result
        return {
            "opponent": printable_spec(run.opponent.spec),
            "points_per_hand": result.points_per_hand,
            "points_per_hand_ci": result.points_per_hand_ci,
        }

    def _save(self) -> None:
        learner = self.learner
        algorithm_state = self.algorithm.state_dict()
        self.folder.save(self.run, learner.ema_network, learner.state_tensors(), algorithm_state)
