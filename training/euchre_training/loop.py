"""The training loop: play a round, learn from it, and every so often report and save."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import torch

from euchre_agents.agent import Agent
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.network.model import Network
from euchre_env.chance import child_seed
from euchre_env.errors import EuchreError
from euchre_evaluation.match import evaluate
from euchre_training.config import TrainConfig
from euchre_training.learner import Learner
from euchre_training.run_folder import Progress, RunFolder
from euchre_training.selfplay import SelfPlay
from euchre_training.workers import Workers, stop_requests

_PLAY, _LEARN, _REPORT = range(3)  # the streams of a run's seed
_WARM_UP_HANDS = 8

OnProgress = Callable[[float, Progress], None]  # told the share done, after every round


@dataclass
class Loop:
    config: TrainConfig
    progress: Progress
    learner: Learner
    self_play: SelfPlay
    guest: Agent
    folder: RunFolder
    workers: Workers

    @property
    def share_done(self) -> float:
        return self.config.share_done(self.progress.hands, self.progress.seconds)

    def run(self, on_progress: OnProgress | None) -> None:
        config, progress, workers = self.config, self.progress, self.workers
        # A few deals compile the kernels, so that the run's minutes are all spent on training.
        self.self_play.play(self._player(), _WARM_UP_HANDS, seed=0, taught=False)
        with stop_requests() as stop_asked:
            if workers.leads:
                self.folder.save(config, progress, self.learner)
            figures: dict[str, list[float]] = defaultdict(list)
            last_tick, last_report, ending = time.monotonic(), progress.seconds, False
            while self.share_done < 1 and not ending:
                for name, figure in self._round().items():
                    figures[name].append(figure)

                # All processes go by the leader's clock, and stop together.
                now = time.monotonic()
                progress.seconds += workers.gather(now - last_tick)[0]
                last_tick = now
                ending = any(workers.gather(stop_asked.is_set())) or self.share_done >= 1

                due = progress.seconds - last_report >= config.report_seconds
                if workers.leads and (due or ending):
                    means = {name: fmean(values) for name, values in figures.items()}
                    progress.add_report(means | self._strength())
                    self.folder.save(config, progress, self.learner)
                    figures.clear()
                    last_report = progress.seconds
                if workers.leads and on_progress:
                    on_progress(self.share_done, progress)

    def _round(self) -> dict[str, float]:
        """Play some deals and learn from them. Returns the losses and the table's habits."""
        config, progress, workers = self.config, self.progress, self.workers
        hands = config.hands_in_round(progress.hands, workers.count)
        play_seed, learn_seed = (
            child_seed(config.seed, stream, progress.rounds, workers.rank)
            for stream in (_PLAY, _LEARN)
        )
        taught = self.share_done < config.init_share
        decisions, figures = self.self_play.play(self._player(), hands, play_seed, taught)
        self.learner.memory.add(decisions)

        fresh = workers.gather(len(decisions.chosen))
        if min(fresh):
            steps = max(1, round(fmean(fresh) * config.reuse / config.batch_size))
            figures |= self.learner.learn(steps, self.share_done, learn_seed)
        healthy = all(map(math.isfinite, figures.values())) and self.learner.is_finite()
        if not all(workers.gather(healthy)):
            raise EuchreError(
                "the loss is no longer a finite number, so training has stopped; the last good "
                f"save is in {self.folder.path}. Check the reward, or lower learning_rate"
            )
        progress.rounds += 1
        progress.hands += hands * workers.count
        progress.decisions += sum(fresh)
        return figures

    def _player(self) -> Network:
        return Network.fast(self.learner.average, self.config.inputs)

    def _strength(self) -> dict[str, Any]:
        """A duplicate match against the guest, always on the same deals, for a smooth curve."""
        result = evaluate(
            NetworkAgent(self.learner.average, self.config.inputs),
            self.guest,
            hands=self.config.report_hands,
            seed=child_seed(self.config.seed, _REPORT),
            rules=self.config.rules,
            threads=torch.get_num_threads(),
        )
        return {name: getattr(result, name) for name in ("points_per_hand", "points_per_hand_ci")}
