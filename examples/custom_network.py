"""Your own network, trained by the built-in trainer.

euchre train --out runs/residual --network examples/custom_network.py:Residual
"""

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
