"""Regularized Nash dynamics, R-NaD (Perolat et al., 2022), as an algorithm of your own.

    euchre train --out runs/rnad --algorithm examples/rnad.py:RNaD

At each decision, the team that acts pays the other η log(π / magnet) of its action. Neural
replicator dynamics (NeuRD) learn that game's equilibrium, which is the next iteration's magnet.

It departs from the paper in these ways. A team counts as one player. The first magnet imitates a
teacher. Each later one is the run's EMA, and takes over at once. The data is only a round old, so
Monte Carlo returns replace V-trace. The final policy is not thresholded or discretized.
"""

from dataclasses import dataclass
from typing import Any

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import mse_loss, one_hot

from euchre_training import Algorithm, Learner, SelfPlay, TrainConfig, Trajectories

TEMPERATURE = 0.2  # The logits are the scores divided by this.
CLIP = 100.0  # This bounds the importance-weighted advantages.


class RNaD(Algorithm):
    @dataclass
    class Settings:
        eta: NonNegativeFloat = 0.02  # The paper has 0.2, and a threshold of 2.
        iteration_rounds: PositiveInt = 20
        threshold: PositiveFloat = 6.0  # A logit this far from the mean gets no push outward.

    def __init__(self, learner: Learner, settings: Settings) -> None:
        super().__init__(learner, settings)
        self.magnet = learner.add_network("magnet", frozen=True)

    @classmethod
    def defaults(cls, config: TrainConfig) -> dict[str, Any]:
        sizes = {"batch_size": 1024, "hands_per_round": 1024}
        return sizes | {"init_share": 0.1, "learning_rate": 0.001, "play_temperature": TEMPERATURE}

    def collect(self, self_play: SelfPlay) -> tuple[Trajectories, Tensor | None]:
        decisions = self_play.trajectories(TEMPERATURE)
        return decisions, self_play.teacher and decisions.probabilities_of(self_play.teacher)

    def learn(self, chunks: list[tuple[Trajectories, Tensor | None]]) -> None:
        learner = self.learner
        parts, labels = zip(*chunks, strict=True)
        decisions = Trajectories.join(parts)
        if labels[0] is not None:
            self.imitate(decisions, torch.cat(labels))
            return

        if learner.rounds % self.settings.iteration_rounds == 0:
            self.magnet.load_state_dict(learner.ema_network.state_dict())
        magnet_scores = learner.estimate(decisions.views, decisions.choices, self.magnet).scores
        log_magnet = log_policy(magnet_scores)
        chosen_log_magnet = log_magnet.gather(1, decisions.chosen[:, None])[:, 0]
        penalties = self.settings.eta * (decisions.log_probabilities - chosen_log_magnet)
        returns = decisions.returns - later_penalties(decisions, penalties)

        for rows in learner.minibatches(len(returns)):
            batch = decisions.select(rows)
            estimates = learner.estimate(batch.views, batch.choices)
            logits = estimates.scores / TEMPERATURE
            weighted_error = (returns[rows] - estimates.values) / batch.log_probabilities.exp()
            q = one_hot(batch.chosen, logits.shape[1]) * weighted_error[:, None]
            q -= self.settings.eta * (log_policy(estimates.scores) - log_magnet[rows])
            policy_loss = neurd_loss(logits, q.detach(), self.settings.threshold)
            value_loss = mse_loss(estimates.values, returns[rows] - penalties[rows])
            learner.step(policy_loss + value_loss, value_loss=value_loss)

    def imitate(self, decisions: Trajectories, labels: Tensor) -> None:
        for rows in self.learner.minibatches(len(labels)):
            batch = decisions.select(rows)
            estimates = self.learner.estimate(batch.views, batch.choices)
            imitation_loss = -(labels[rows] * log_policy(estimates.scores)).sum(1).mean()
            value_loss = mse_loss(estimates.values, batch.returns)
            self.learner.step(imitation_loss + 0.1 * value_loss, imitation_loss=imitation_loss)
        self.magnet.load_state_dict(self.learner.ema_network.state_dict())


def log_policy(scores: Tensor) -> Tensor:
    return finite((scores / TEMPERATURE).log_softmax(1))


def finite(logits: Tensor) -> Tensor:
    """Put 0 for the -inf of the slots that hold no action."""
    return logits.masked_fill(logits.isneginf(), 0)


def later_penalties(decisions: Trajectories, penalties: Tensor) -> Tensor:
    """Return what each decision's team pays later in its hand, less what the other team pays."""
    signs = 1 - 2 * (decisions.seats % 2)
    by_move = torch.zeros(decisions.hands.max() + 1, decisions.moves.max() + 1)
    by_move[decisions.hands, decisions.moves] = signs * penalties
    later = by_move.sum(1, keepdim=True) - by_move.cumsum(1)
    return signs * later[decisions.hands, decisions.moves]


def neurd_loss(logits: Tensor, q: Tensor, threshold: float) -> Tensor:
    """Push each centred logit by its action's advantage, but not outward past `threshold`."""
    is_choice = logits.isfinite()
    advantages = (q - (logits.detach().softmax(1) * q).sum(1, keepdim=True)).clamp(-CLIP, CLIP)
    centred = finite(logits) - finite(logits).sum(1, keepdim=True) / is_choice.sum(1, keepdim=True)
    may_move = is_choice & (centred * advantages.sign() < threshold)
    return -(centred * advantages * may_move).sum(1).mean()
