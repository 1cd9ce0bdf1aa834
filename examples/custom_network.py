"""Two networks of your own, for the built-in trainer. docs/networks.md describes the interface.

    euchre train --out runs/residual --network examples/custom_network.py:Residual
    euchre train --out runs/features --network examples/custom_network.py:ByFeatures

A network's outputs are in points: a value for each action, and then the value of the position.
"""

import torch
from torch import Tensor, nn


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
