"""The Muon optimizer: momentum whose singular values are all set to about one.

torch's own version multiplies with bfloat16 `addmm`, which on a CPU costs ten times the rest of a
training step.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from euchre_agents.network.devices import fast_float

_MOMENTUM = 0.95
_ITERATIONS = 5
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.7750, 2.0315  # Keller Jordan's Newton-Schulz polynomial
_ADAM_UPDATE_SIZE = 0.2  # updates are scaled to AdamW's, so one learning rate serves both


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                if matrix.grad is None:
                    continue
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                direction = _orthogonalized(matrix.grad.lerp(momentum, _MOMENTUM))
                size = _ADAM_UPDATE_SIZE * max(matrix.shape) ** 0.5
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(direction, alpha=-group["lr"] * size)


def _orthogonalized(matrix: Tensor) -> Tensor:
    if len(matrix) > len(matrix.T):
        return _orthogonalized(matrix.T).T
    estimate = (matrix / (matrix.norm() + 1e-12)).to(fast_float(matrix.device))
    for _ in range(_ITERATIONS):
        gram = estimate @ estimate.T
        estimate = _LINEAR * estimate + (_CUBIC * gram + _QUINTIC * (gram @ gram)) @ estimate
    return estimate.float()  # type: ignore[no-any-return]
