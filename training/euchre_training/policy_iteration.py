"""The learning algorithm: approximate policy iteration by rollouts.

It follows rollout classification policy iteration (Lagoudakis and Parr, 2003). `selfplay` rolls out
alternative actions under the current policy, and `learning` fits the network to prefer those with
the higher returns. The two overlap: while one round is learned from, the next is played with the
weights from before. docs/training.md has the whole method.
"""

from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor

from euchre_agents.network.models import Model
from euchre_env._support.threads import map_during, slices
from euchre_env.core.rng import child_seed
from euchre_training.learning.learner import Learner
from euchre_training.learning.schedule import is_warm_start
from euchre_training.runs.budget import hands_in_round
from euchre_training.runs.run import LEARN_STREAM, PLAY_STREAM, RoundResult, Run
from euchre_training.selfplay.rewards import load_reward
from euchre_training.selfplay.rollouts import BIDDING_RATES, Experience, SelfPlay

_HANDS_TO_COMPILE = 8
# A round is played in chunks of this many hands. They are large enough to hide the overhead of a
# call, and small enough to be spread over the threads or to fit on a GPU.
_CHUNK_HANDS = {"cpu": 256, "cuda": 1 << 19}


class _PlayedRound(NamedTuple):
    """The self-play of one rank in one round."""

    hands: int
    warm_start: bool
    chunks: list[Experience]


class RolloutPolicyIteration:
    """Trains `model`, one round for each call of `train_round`."""

    def __init__(self, run: Run, model: Model) -> None:
        self._run = run
        self._learner = Learner(model, run.config)
        self._reward = load_reward(run.config.reward)
        self._played: _PlayedRound | None = None  # This round has not been learned from yet.

    @property
    def network(self) -> Model:
        """The network that plays and is saved, which is the EMA of the one that learns."""
        return self._learner.ema_model

    def state_tensors(self) -> dict[str, Tensor]:
        """Return all that `restore` needs to go on from here."""
        return self._learner.state_tensors()

    def restore(self, tensors: dict[str, Tensor]) -> None:
        self._learner.restore(tensors)

    def compile(self) -> None:
        """Play a few hands and drop them, so that all of self-play is compiled."""
        self._self_play(warm_start=False).play(0, slice(0, _HANDS_TO_COMPILE))

    def train_round(self) -> RoundResult:
        """Learn from one round of self-play, and meanwhile play the next."""
        progress = self._run.progress
        ranks = self._run.ranks
        played = self._played or self._play_round(progress.rounds, progress.hands, lambda: None)

        for chunk in played.chunks:
            self._learner.card_buffer.add(chunk.cards)
            self._learner.bid_buffer.add(chunk.bids)
        new_cards_by_rank = ranks.gather(sum(len(chunk.cards.views) for chunk in played.chunks))
        metrics = _bidding_rates(played)

        def learn() -> None:
            metrics.update(self._learn(fmean(new_cards_by_rank), played.warm_start))

        hands = played.hands * ranks.count
        self._played = self._play_round(progress.rounds + 1, progress.hands + hands, learn)
        return RoundResult(hands, sum(new_cards_by_rank), metrics)

    def _learn(self, new_cards: float, warm_start: bool) -> dict[str, float]:
        """Take the steps that the replay ratio gives for `new_cards` decisions. Returns losses."""
        run = self._run
        learner = self._learner
        # The ranks average their gradients, so all must take the same number of steps.
        has_samples = len(learner.card_buffer) > 0 and len(learner.bid_buffer) > 0
        if not all(run.ranks.gather(has_samples)):
            return {}
        replay_ratio = run.config.reuse
        if warm_start:
            # The teacher's hands are so cheap that none is worth learning from twice.
            replay_ratio = min(replay_ratio, 1)
        steps = max(1, round(new_cards * replay_ratio / run.config.batch_size))
        seed = child_seed(run.config.seed, LEARN_STREAM, run.progress.rounds, run.ranks.rank)
        return learner.learn(steps, run.done, seed)

    def _play_round(
        self, number: int, hands_before: int, meanwhile: Callable[[], None]
    ) -> _PlayedRound:
        """Play a round with the weights as they are now. This thread calls `meanwhile` first."""
        run = self._run
        config = run.config
        if not is_warm_start(config, hands_before, run.progress.seconds):
            run.progress.warmed_up = True
        self_play = self._self_play(warm_start=not run.progress.warmed_up)

        hands = hands_in_round(config, hands_before, run.ranks.count)
        seed = child_seed(config.seed, PLAY_STREAM, number, run.ranks.rank)
        thread_safe = all(agent.thread_safe for agent in run.co_players.agents)
        chunks = map_during(
            meanwhile,
            partial(self_play.play, seed),
            slices(hands, _CHUNK_HANDS[config.device]),
            run.threads if thread_safe else 1,
        )
        return _PlayedRound(hands, self_play.warm_start, chunks)

    def _self_play(self, warm_start: bool) -> SelfPlay:
        run = self._run
        return SelfPlay(run.config, self.network, run.co_players, self._reward, warm_start)


def _bidding_rates(played: _PlayedRound) -> dict[str, float]:
    counts = torch.stack([chunk.bidding_counts for chunk in played.chunks]).sum(0)
    return dict(zip(BIDDING_RATES, (counts / played.hands).tolist(), strict=True))
