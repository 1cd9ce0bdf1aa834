"""Your own networks, trained by the built-in trainer.

euchre train --out runs/residual --network examples/custom_network.py:Residual
euchre train --out runs/features --network examples/custom_network.py:ByFeatures
"""

import torch
from torch import Tensor, nn


class Residual(nn.Module):
    """Maps `[batch, inputs]` to `[batch, outputs]`: a worth for each action, then the value."""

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
    """Asks for the named `segments` and each action's `features`, and gives scores to rank by."""

    def __init__(self, inputs: int, outputs: int, width: int = 32) -> None:
        super().__init__()
        self.position, self.own_cards = nn.Linear(inputs, width), nn.LazyLinear(width)
        self.action, self.judge, self.value = (
            nn.LazyLinear(width),
            nn.Linear(width, 2),
            nn.Linear(width, 1),
        )

    def forward(
        self, inputs: Tensor, segments: dict[str, Tensor], features: Tensor
    ) -> tuple[Tensor, Tensor]:
        position = self.position(inputs).relu() + self.own_cards(segments["hand"])
        points, scores = self.judge((position[:, None] + self.action(features)).relu()).unbind(2)
        return torch.cat([points, self.value(position)], 1), scores
