"""Deep Monte-Carlo, as in DouZero (Zha et al., 2021), as an algorithm of your own.

    euchre train --out runs/dmc --algorithm examples/dmc.py:DeepMonteCarlo --set epsilon=0.1

The network's score for an action is its Q-value. It plays epsilon-greedily, and each Q-value is
regressed on the return that followed. docs/algorithms.md describes the interface.
"""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field
from torch.nn.functional import mse_loss

from euchre_training import Algorithm, SelfPlay, TrainConfig, Trajectories


class DeepMonteCarlo(Algorithm):
    @dataclass
    class Settings:
        epsilon: Annotated[float, Field(ge=0, le=1)] = 0.08

    collects_with_ema = True

    @classmethod
    def defaults(cls, config: TrainConfig) -> dict[str, Any]:
        return {
            "init_share": 0.2,
            "learning_rate": 0.002,
            "batch_size": 1024,
            "hands_per_round": 2048,
        }

    def collect(self, self_play: SelfPlay) -> Trajectories:
        # A teacher plays at first, since a new network would learn that calling trump loses.
        return self_play.trajectories(
            temperature=0, epsilon=self.settings.epsilon, player=self_play.teacher
        )

    def learn(self, chunks: list[Trajectories]) -> None:
        decisions = Trajectories.join(chunks)
        for rows in self.learner.minibatches(len(decisions.returns)):
            batch = decisions.select(rows)
            estimates = self.learner.estimate(batch.views, batch.actions[:, None])
            q_loss = mse_loss(estimates.scores[:, 0], batch.returns)
            # The policy does not read the value. It is learned so that the agent can report it.
            value_loss = mse_loss(estimates.values, batch.returns)
            self.learner.step(q_loss + 0.1 * value_loss, q_loss=q_loss, value_loss=value_loss)
