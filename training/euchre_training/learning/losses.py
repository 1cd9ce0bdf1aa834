"""The losses that fit a network's estimates to the returns of the actions that were rolled out.

Each takes estimates and samples of the same `[decisions, slots]` actions, and returns a scalar.
docs/training.md gives them as formulas.
"""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from euchre_agents.network.agent import Estimates
from euchre_env.core.state import NONE
from euchre_training.learning.replay import Samples

_SOFTPLUS_WEIGHT = 0.2  # The softplus keeps a gradient where the sigmoid has saturated.


def ranking_loss(estimates: Estimates[Tensor], batch: Samples) -> Tensor:
    """A cost-sensitive pairwise ranking loss: the smoothed return lost by misordered scores.

    Squared error hardly notices a card that is never better and seldom worse, as its mean return
    is nearly the same. Here every sample in which the two differ pushes their scores apart.
    Importance weights are not needed, because the subsampled ties have no loss.
    """
    tried = batch.actions != NONE
    # In these [decisions, slots, slots] tensors, entry i, j is about preferring action j to i.
    regret = (batch.returns[:, :, None] - batch.returns[:, None]).clamp_(min=0)
    regret *= tried[:, :, None] & tried[:, None]
    regret /= tried.sum(1)[:, None, None]
    preference = estimates.scores[:, None] - estimates.scores[:, :, None]
    smooth_step = preference.sigmoid() + _SOFTPLUS_WEIGHT * softplus(preference)
    return (regret * smooth_step).sum() / len(regret)


def points_loss(estimates: Estimates[Tensor], batch: Samples) -> Tensor:
    """The squared error of the estimated points, once each decision's mean error is removed.

    Only the differences between actions count, so the luck of the deal is not fitted.
    """
    tried = batch.actions != NONE
    errors = (estimates.points - batch.returns) * tried
    mean_error = errors.sum(1, keepdim=True) / tried.sum(1, keepdim=True)
    centred_errors = (errors - mean_error) * tried
    return _weighted_mean(centred_errors.square().sum(1), batch)


def score_regression_loss(estimates: Estimates[Tensor], batch: Samples) -> Tensor:
    """`points_loss` applied to the scores. It replaces `ranking_loss` when that is off."""
    return points_loss(estimates._replace(points=estimates.scores), batch)


def value_loss(estimates: Estimates[Tensor], batch: Samples) -> Tensor:
    """The squared error of the position's value, against the return of the action taken."""
    errors = estimates.values - batch.returns[:, 0]
    return _weighted_mean(errors.square(), batch)


def _weighted_mean(losses: Tensor, batch: Samples) -> Tensor:
    return torch.dot(losses, batch.importance_weights) / batch.importance_weights.sum()
