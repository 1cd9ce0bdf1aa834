"""Gradient steps on the replay buffers with AdamW, and the EMA of the network's weights."""

import copy
import math
from collections import defaultdict

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import get_ema_multi_avg_fn

from euchre_agents.devices.tensors import mixed_precision
from euchre_agents.network.models import Model
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig
from euchre_training.learning.losses import (
    points_loss,
    ranking_loss,
    score_regression_loss,
    value_loss,
)
from euchre_training.learning.replay import ReplayBuffer, Samples
from euchre_training.learning.schedule import learning_rate

LOSS_NAMES = ("action_loss", "bid_loss", "points_loss", "value_loss")

_ADAM_BETAS = (0.9, 0.99)
_CARDS_PER_BID = 4  # This ratio holds for the sizes of the buffers and of the batches.
_POINTS_WEIGHT = 0.1  # A network that plays cards by their scores only reports their points.
_EMA_WARMUP_STEPS = 10


class Objective(nn.Module):
    """The losses of one step, as one module so that DistributedDataParallel can wrap them."""

    def __init__(self, model: Model, ranking: bool) -> None:
        super().__init__()
        self.model = model
        self._action_loss = ranking_loss if ranking and model.has_scores else score_regression_loss

    def forward(self, cards: Samples, bids: Samples) -> Tensor:
        """Return the losses in the order of LOSS_NAMES."""
        with mixed_precision(cards.views.device):
            card_estimates = self.model(cards.views, cards.actions, bidding=False)
            bid_estimates = self.model(bids.views, bids.actions, bidding=True)
        return torch.stack(
            [
                self._action_loss(card_estimates, cards),
                points_loss(bid_estimates, bids),
                points_loss(card_estimates, cards),
                value_loss(card_estimates, cards) + value_loss(bid_estimates, bids),
            ]
        )


class Learner:
    """Trains `model`. Its exponential moving average, `ema_model`, is what plays and is saved."""

    def __init__(self, model: Model, config: TrainConfig) -> None:
        self.config = config
        self.device = torch.device(config.device)
        self.model = model.to(self.device)
        self.ema_model = copy.deepcopy(self.model).requires_grad_(False)
        self.card_buffer = ReplayBuffer(config.memory)
        self.bid_buffer = ReplayBuffer(math.ceil(config.memory / _CARDS_PER_BID))
        self.steps = 0
        self._steps_at_start = 0
        self._optimizer = torch.optim.AdamW(
            self.model.parameters(), betas=_ADAM_BETAS, weight_decay=config.weight_decay, fused=True
        )

        self._objective: nn.Module = Objective(model, config.ranking)
        if distributed.is_initialized():
            group = distributed.new_group(backend="nccl") if config.device == "cuda" else None
            self._objective = DistributedDataParallel(self._objective, process_group=group)

        # Where a card's score is its points, the action loss has already fitted them.
        points_weight = _POINTS_WEIGHT if model.has_scores else 0.0
        loss_weights = [1.0, 1.0, points_weight, config.value_weight]
        self._loss_weights = torch.tensor(loss_weights, device=self.device)

    def learn(self, steps: int, done: float, seed: int) -> dict[str, float]:
        """Take `steps` gradient steps, and return the mean of each loss.

        `done` is the fraction of the run's budget that is spent. `seed` decides the batches.
        """
        config = self.config
        generator = torch.Generator(self.device).manual_seed(seed)
        bid_batch_size = math.ceil(config.batch_size / _CARDS_PER_BID)
        loss_sums = torch.zeros(len(LOSS_NAMES), device=self.device)
        weights = list(self.model.parameters())
        ema_weights = list(self.ema_model.parameters())
        (parameter_group,) = self._optimizer.param_groups

        for _ in range(steps):
            self.steps += 1
            cards = self.card_buffer.sample(config.batch_size, generator)
            bids = self.bid_buffer.sample(bid_batch_size, generator)
            losses = self._objective(cards, bids)
            loss_sums += losses.detach()

            self.model.zero_grad()
            torch.dot(losses, self._loss_weights).backward()  # type: ignore[no-untyped-call]
            since_start = self.steps - self._steps_at_start
            parameter_group["lr"] = learning_rate(config, done, self.steps, since_start)
            self._optimizer.step()

            # The decay starts low, so that the EMA soon forgets the initial weights.
            decay = min(config.averaging, self.steps / (self.steps + _EMA_WARMUP_STEPS))
            update_ema = get_ema_multi_avg_fn(decay)  # type: ignore[no-untyped-call]
            update_ema(ema_weights, weights, self.steps)

        # A user's network may have buffers, such as batch statistics. They are copied as they are.
        for ema_buffer, buffer in zip(self.ema_model.buffers(), self.model.buffers(), strict=True):
            ema_buffer.copy_(buffer)
        return dict(zip(LOSS_NAMES, (loss_sums / steps).tolist(), strict=True))

    def state_tensors(self) -> dict[str, Tensor]:
        """Return all that `restore` needs, under names of the form PART/NAME."""
        parts = {
            "module": self.model.module.state_dict(),
            "average": self.ema_model.module.state_dict(),
            "learner": {"steps": torch.tensor(self.steps)},
        }
        for parameter_number, moments in self._optimizer.state_dict()["state"].items():
            parts[str(parameter_number)] = moments
        return {
            f"{part}/{name}": tensor
            for part, tensors in parts.items()
            for name, tensor in tensors.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        """Go on from what `state_tensors` gave. The replay buffers are not part of that."""
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for flat_name, tensor in tensors.items():
            part, _, name = flat_name.partition("/")
            parts[part][name] = tensor
        try:
            self.steps = int(parts["learner"]["steps"])
            self.model.module.load_state_dict(parts["module"])
            self.ema_model.module.load_state_dict(parts["average"])
        except (KeyError, RuntimeError) as error:
            raise EuchreError(f"the saved run does not fit its network: {error}") from None
        self._steps_at_start = self.steps
        moments = {int(part): state for part, state in parts.items() if part.isdecimal()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
