"""The training loop: it runs an algorithm's rounds until the budget is spent, reports and saves.

How a round is played and learned from is up to the algorithm, in `policy_iteration`.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from euchre_agents.network.torch_agent import snapshot_agent
from euchre_env.core.rng import child_seed
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.match import evaluate
from euchre_training.policy_iteration import RolloutPolicyIteration
from euchre_training.runs.budget import snapshot_due
from euchre_training.runs.folder import RunFolder
from euchre_training.runs.progress import RoundCallback
from euchre_training.runs.run import REPORT_STREAM, Run
from euchre_training.runs.signals import deferred_signals

_HANDS_TO_COMPILE = 8


@dataclass
class TrainingLoop:
    """Every rank runs this loop. Only the leader reports and writes to the folder."""

    run: Run
    algorithm: RolloutPolicyIteration
    folder: RunFolder

    def train(self, on_progress: RoundCallback | None, after_round: Callable[[], None]) -> None:
        """Train until the budget is spent or a signal comes. Either way, the run is saved."""
        run = self.run
        progress = run.progress
        ranks = run.ranks
        # Compiling comes before the clock starts, so that the minutes all go to training.
        self.algorithm.compile()
        self._progress_match(_HANDS_TO_COMPILE)

        with deferred_signals() as signal_received:
            if ranks.is_leader:
                self._save()
            metrics: dict[str, list[float]] = defaultdict(list)
            last_report_seconds = progress.seconds
            last_tick = time.monotonic()
            stopping = run.done >= 1
            while not stopping:
                for name, value in self._train_round().items():
                    metrics[name].append(value)

                # All ranks go by the leader's clock, and stop together.
                now = time.monotonic()
                progress.seconds += ranks.gather(now - last_tick)[0]
                last_tick = now
                stopping = any(ranks.gather(signal_received())) or run.done >= 1

                after_round()
                report_due = progress.seconds - last_report_seconds >= run.config.report_seconds
                if ranks.is_leader and (report_due or stopping):
                    self._report(metrics)
                    metrics.clear()
                    last_report_seconds = progress.seconds
                if ranks.is_leader and on_progress:
                    on_progress(run.done, progress)

    def _train_round(self) -> dict[str, float]:
        """Run one round, count it, and keep a snapshot if one is due. Returns its metrics."""
        config = self.run.config
        progress = self.run.progress
        result = self.algorithm.train_round()
        self._require_finite(result.metrics)

        snapshot_hands = snapshot_due(config, progress.hands, progress.hands + result.hands)
        if snapshot_hands and self.run.ranks.is_leader:
            self.folder.save_snapshot(snapshot_hands, config, self.algorithm.network)
        progress.rounds += 1
        progress.hands += result.hands
        progress.decisions += result.decisions
        return result.metrics

    def _require_finite(self, metrics: dict[str, float]) -> None:
        """Stop every rank if any has diverged, before that can replace the last good save."""
        weights = self.algorithm.network.parameters()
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
        """Play the first co-player in duplicate, always on the same deals for a smooth curve."""
        run = self.run
        result = evaluate(
            snapshot_agent(self.algorithm.network),
            run.co_players.pool[0],
            hands=hands,
            seed=child_seed(run.config.seed, REPORT_STREAM),
            rules=run.config.rules,
            threads=run.threads,
        )
        return {
            "points_per_hand": result.points_per_hand,
            "points_per_hand_ci": result.points_per_hand_ci,
        }

    def _save(self) -> None:
        tensors = self.algorithm.state_tensors()
        self.folder.save(self.run.config, self.run.progress, self.algorithm.network, tensors)
