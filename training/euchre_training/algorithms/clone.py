"""Imitation of a teacher, on the states that the student reaches.

This is DAgger (Ross, Gordon and Bagnell, 2011) without a growing dataset. The student plays, the
teacher labels each of its decisions, and the student takes one epoch of cross-entropy on them.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from euchre_training.algorithm import Algorithm
from euchre_training.config import Positive, TrainConfig
from euchre_training.learning.learner import Learner
from euchre_training.selfplay.self_play import SelfPlay
from euchre_training.selfplay.trajectories import Trajectories

DEFAULT_TEMPERATURE = 0.2
VALUE_WEIGHT = 0.02


class Clone(Algorithm):
    @dataclass
    class Settings:
        teacher: str = "builtin:champion"
        """The agent to imitate. A stochastic one, such as `champion@0.05`, gives soft labels."""
        temperature: Positive = DEFAULT_TEMPERATURE
        """The student's logits are its scores divided by this."""

    def __init__(self, learner: Learner, settings: Settings) -> None:
        super().__init__(learner, settings)
        self.teacher = learner.open_agent(settings.teacher)

    @classmethod
    def defaults(cls, config: TrainConfig) -> dict[str, Any]:
        return {"init_share": 0, "batch_size": 2048, "hands_per_round": 4096}

    def collect(self, self_play: SelfPlay) -> tuple[Trajectories, Tensor]:
        # `self_play.teacher` plays during a warm start, if any. `self.teacher` gives the labels.
        trajectories = self_play.trajectories(self.settings.temperature, player=self_play.teacher)
        return trajectories, trajectories.probabilities_of(self.teacher)

    def learn(self, chunks: list[tuple[Trajectories, Tensor]]) -> None:
        decisions = Trajectories.join([trajectories for trajectories, _ in chunks])
        all_labels = torch.cat([labels for _, labels in chunks])
        for rows in self.learner.minibatches(len(all_labels)):
            batch = decisions.select(rows)
            labels = all_labels[rows]
            estimates = self.learner.estimate(batch.views, batch.choices)
            imitation_loss = cross_entropy(estimates.scores / self.settings.temperature, labels)
            # The policy does not read the value. It is learned so that the agent can report it.
            value_loss = (estimates.values - batch.returns).square().mean()
            agreement = labels.gather(1, estimates.scores.argmax(1, keepdim=True)).mean()
            self.learner.step(
                imitation_loss + VALUE_WEIGHT * value_loss,
                imitation_loss=imitation_loss,
                value_loss=value_loss,
                agreement=agreement,
            )


def log_policy(logits: Tensor) -> Tensor:
    """Return the log-softmax over the slots, with 0 in empty slots to keep products finite."""
    return logits.log_softmax(1).masked_fill(logits.isneginf(), 0)


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return -(labels * log_policy(logits)).sum(1).mean()
