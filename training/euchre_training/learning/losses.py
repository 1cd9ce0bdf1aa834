"""How far a network's estimates are from the returns of the actions that were rolled out."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from euchre_agents.network.agent import Estimates
from euchre_env.core.state import NONE
from euchre_training.learning.replay import Samples

_SOFTPLUS_WEIGHT = 0.2  # keeps a gradient where the sigmoid has none


def ranking_loss(estimates: Estimates[Tensor], batch: Samples) -> Tensor:
    """For each pair of actions, a smooth count of the points lost by ranking it the wrong way.

    Squared error shrugs at a card that is never better and seldom worse. This learns it at once.
    """
    tried = batch.actions != NONE
    gain = (batch.returns[:, :, None] - batch.returns[:, None]).clamp_(min=0)
    gain *= tried[:, :, None] & tried[:, None]
    gain /= tried.sum(1)[:, None, None]
    upset = estimates.scores[:, None] - estimates.scores[:, :, None]
    return (gain * (upset.sigmoid() + _SOFTPLUS_WEIGHT * softplus(upset))).sum() / len(gain)


def points_loss(estimates: Estimates[Tensor], batch: Samples) -> Tensor:
    """The squared error of the differences between actions."""
    tried = batch.actions != NONE
    errors = (estimates.points - batch.returns) * tried
    shared = errors.sum(1, keepdim=True) / tried.sum(1, keepdim=True)
    return _weighted_mean(((errors - shared) * tried).square().sum(1), batch)


def score_loss(estimates: Estimates[Tensor], batch: Samples) -> Tensor:
    """`points_loss`, for scores that are to be points."""
    return points_loss(estimates._replace(points=estimates.scores), batch)


def value_loss(estimates: Estimates[Tensor], batch: Samples) -> Tensor:
    return _weighted_mean((estimates.values - batch.returns[:, 0]).square(), batch)


def _weighted_mean(losses: Tensor, batch: Samples) -> Tensor:
    return torch.dot(losses, batch.weights) / batch.weights.sum()
