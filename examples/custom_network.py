"""Three networks of your own, for the built-in trainer. docs/networks.md is the guide.

    euchre train --out runs/residual --network examples/custom_network.py:Residual
    euchre train --out runs/features --network examples/custom_network.py:ByFeatures
    euchre train --out runs/beliefs --network examples/custom_network.py:WithBeliefs \
        --algorithm examples/custom_network.py:LearnBeliefs

A network's outputs are in points: a value for each action, and then the value of the position.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from euchre_training import Algorithm, SelfPlay, Trajectories

HIDDEN_CARDS = (3, 24)  # the other seats, and the cards


class Residual(nn.Module):
    """A residual network, with the simplest interface: `[batch, inputs]` to `[batch, outputs]`."""

    def __init__(self, inputs: int, outputs: int, width: int = 128, blocks: int = 2) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Linear(inputs, width), nn.ReLU())
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
            for _ in range(blocks)
        )
        self.last = nn.Linear(width, outputs)

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.first(inputs)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.last(hidden)


class ByFeatures(nn.Module):
    """Rates each action from its own features, with one head that all the actions share.

    The trainer passes `segments` and `features` because `forward` has parameters of those names.
    """

    def __init__(self, inputs: int, outputs: int, width: int = 32) -> None:
        super().__init__()
        # A checkpoint stores each layer under its attribute's name.
        self.position = nn.Linear(inputs, width)
        self.own_cards = nn.LazyLinear(width)
        self.action = nn.LazyLinear(width)
        self.judge = nn.Linear(width, 2)  # the shared head: an action's value and its score
        self.value = nn.Linear(width, 1)

    def forward(
        self, inputs: Tensor, segments: dict[str, Tensor], features: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns `[batch, outputs]`, and `[batch, actions]` scores by which cards are chosen.

        `segments` holds the parts of `inputs` by name. `features` is `[batch, actions, features]`.
        """
        position = self.position(inputs).relu() + self.own_cards(segments["hand"])  # [batch, width]
        actions = self.action(features)  # [batch, actions, width]
        hidden = (position.unsqueeze(1) + actions).relu()
        action_values, scores = self.judge(hidden).unbind(dim=2)
        outputs = torch.cat([action_values, self.value(position)], dim=1)
        return outputs, scores


class WithBeliefs(nn.Module):
    """Has a second head, which predicts the other seats' cards. It shapes the shared layers."""

    def __init__(self, inputs: int, outputs: int, width: int = 128) -> None:
        super().__init__()
        self.shared = nn.Sequential(
            nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.last = nn.Linear(width, outputs)
        self.beliefs = nn.Linear(width, math.prod(HIDDEN_CARDS))

    def forward(self, inputs: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """Returns `[batch, outputs]`, and the logits that each seat holds each card."""
        hidden = self.shared(inputs)
        return self.last(hidden), {"beliefs": self.beliefs(hidden).unflatten(1, HIDDEN_CARDS)}


class LearnBeliefs(Algorithm):
    """Deep Monte-Carlo, as in dmc.py, with a loss for the second head of `WithBeliefs`."""

    def collect(self, self_play: SelfPlay) -> Trajectories:
        return self_play.trajectories(temperature=0, epsilon=0.08, player=self_play.teacher)

    def learn(self, chunks: list[Trajectories]) -> None:
        decisions = Trajectories.join(chunks)
        for rows in self.learner.minibatches(len(decisions.returns)):
            batch = decisions.select(rows)
            estimates = self.learner.estimate(batch.views, batch.actions[:, None])
            q_loss = mse_loss(estimates.scores[:, 0], batch.returns)
            beliefs = estimates.auxiliary["beliefs"]
            belief_loss = binary_cross_entropy_with_logits(beliefs, batch.hidden_cards.float())
            self.learner.step(q_loss + 20 * belief_loss, q_loss=q_loss, belief_loss=belief_loss)
