"""The training loop: learn from one round of self-play while the next is played, and report."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import torch

from euchre_agents.network.torch_agent import snapshot_agent
from euchre_env._support.threads import map_during, slices
from euchre_env.core.rng import child_seed
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.match import evaluate
from euchre_training.config import TrainConfig
from euchre_training.learning.learner import Learner
from euchre_training.learning.schedule import (
    hands_in_round,
    is_warm_start,
    share_done,
    snapshot_due,
)
from euchre_training.runs.folder import Progress, RunFolder
from euchre_training.runs.workers import Workers, deferred_signals
from euchre_training.selfplay.rewards import RewardFunction
from euchre_training.selfplay.rollouts import HABITS, CoPlayers, Experience, SelfPlay

_PLAY, _LEARN, _REPORT = range(3)  # the streams of a run's seed
_HANDS_TO_COMPILE = 8
# Hands in one piece of work: enough to dwarf its overhead, and few enough to share out or to fit.
_PIECE = {"cpu": 256, "cuda": 1 << 19}

RoundCallback = Callable[[float, Progress], None]  # told the share done, after every round


class Round(NamedTuple):
    """The self-play of one process between two spells of learning."""

    hands: int
    taught: bool
    pieces: list[Experience]


@dataclass
class Loop:
    config: TrainConfig
    progress: Progress
    learner: Learner
    company: CoPlayers
    reward: RewardFunction
    folder: RunFolder
    workers: Workers

    @property
    def share_done(self) -> float:
        return share_done(self.config, self.progress.hands, self.progress.seconds)

    def run(self, on_progress: RoundCallback | None, after_round: Callable[[], None]) -> None:
        config, progress, workers = self.config, self.progress, self.workers
        self._compile()
        with deferred_signals() as stop_asked:
            if workers.leads:
                self.folder.save(config, progress, self.learner)
            figures: dict[str, list[float]] = defaultdict(list)
            last_tick, last_report = time.monotonic(), progress.seconds
            ending = self.share_done >= 1
            played = self._play(progress.rounds, progress.hands, meanwhile=lambda: None)
            while not ending:
                hands_before = progress.hands
                played = self._round(played, figures)
                snapshot = snapshot_due(config, hands_before, progress.hands)
                if workers.leads and snapshot:
                    self.folder.keep(snapshot, config, self.learner)

                # All processes go by the leader's clock, and stop together.
                now = time.monotonic()
                progress.seconds += workers.gather(now - last_tick)[0]
                last_tick = now
                ending = any(workers.gather(stop_asked())) or self.share_done >= 1

                after_round()
                due = progress.seconds - last_report >= config.report_seconds
                if workers.leads and (due or ending):
                    means = {name: fmean(values) for name, values in figures.items()}
                    progress.add_report(means | self._strength(config.report_hands))
                    self.folder.save(self.config, progress, self.learner)
                    figures.clear()
                    last_report = progress.seconds
                if workers.leads and on_progress:
                    on_progress(self.share_done, progress)

    def _round(self, played: Round, figures: dict[str, list[float]]) -> Round:
        """Learn from `played`, adding to `figures`. Returns the round that was played meanwhile."""
        progress, workers, learner = self.progress, self.workers, self.learner
        for piece in played.pieces:
            learner.cards.add(piece.cards)
            learner.bids.add(piece.bids)
        fresh = workers.gather(sum(len(piece.cards.views) for piece in played.pieces))
        habits = torch.stack([piece.habits for piece in played.pieces]).sum(0) / played.hands
        found = dict(zip(HABITS, habits.tolist(), strict=True))

        def learn() -> None:
            if all(workers.gather(len(learner.cards) and len(learner.bids))):
                # The teacher's hands are so cheap that none is worth learning from twice.
                reuse = min(self.config.reuse, 1) if played.taught else self.config.reuse
                steps = round(fmean(fresh) * reuse / self.config.batch_size)
                seed = child_seed(self.config.seed, _LEARN, progress.rounds, workers.rank)
                found.update(learner.learn(max(1, steps), self.share_done, seed))

        hands = progress.hands + played.hands * workers.count
        following = self._play(progress.rounds + 1, hands, meanwhile=learn)
        if not all(workers.gather(all(map(math.isfinite, found.values())) and learner.is_finite())):
            raise EuchreError(
                "the loss is no longer a finite number, so training has stopped; the last good "
                f"save is in {self.folder.path}. Check the reward, or lower learning_rate"
            )
        for name, figure in found.items():
            figures[name].append(figure)
        progress.rounds, progress.hands = progress.rounds + 1, hands
        progress.decisions += sum(fresh)
        return following

    def _play(self, number: int, hands_before: int, meanwhile: Callable[[], None]) -> Round:
        """Play a round with the weights as they are now. This thread does `meanwhile` first."""
        config, progress, workers = self.config, self.progress, self.workers
        progress.warmed_up |= not is_warm_start(config, hands_before, progress.seconds)
        self_play = self._self_play(taught=not progress.warmed_up)
        hands = hands_in_round(config, hands_before, workers.count)
        play = partial(self_play.play, child_seed(config.seed, _PLAY, number, workers.rank))
        shareable = all(a.thread_safe for a in (self.company.teacher, *self.company.guests))
        threads = workers.threads(config.threads) if shareable else 1
        pieces = map_during(meanwhile, play, slices(hands, _PIECE[config.device]), threads)
        return Round(hands, self_play.taught, pieces)

    def _self_play(self, taught: bool) -> SelfPlay:
        return SelfPlay(self.config, self.learner.average, self.company, self.reward, taught)

    def _compile(self) -> None:
        """So that the run's minutes are all spent on training."""
        self._self_play(taught=False).play(0, slice(0, _HANDS_TO_COMPILE))
        self._strength(_HANDS_TO_COMPILE)

    def _strength(self, hands: int) -> dict[str, Any]:
        """A duplicate match against the first guest, on fixed deals for a smooth curve."""
        result = evaluate(
            snapshot_agent(self.learner.average),
            self.company.guests[0],
            hands=hands,
            seed=child_seed(self.config.seed, _REPORT),
            rules=self.config.rules,
            threads=self.workers.threads(self.config.threads),
        )
        return {name: getattr(result, name) for name in ("points_per_hand", "points_per_hand_ci")}
