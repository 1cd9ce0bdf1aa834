"""The optimizer's side of training: steps on the replay buffers, and the average of the weights."""

import copy
from collections import defaultdict

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import get_ema_multi_avg_fn

from euchre_agents.devices.tensors import mixed_precision
from euchre_agents.network.models import Model
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig
from euchre_training.learning.losses import points_loss, ranking_loss, score_loss, value_loss
from euchre_training.learning.replay import ReplayBuffer, Samples
from euchre_training.learning.schedule import learning_rate

LOSSES = ("action_loss", "bid_loss", "points_loss", "value_loss")
_BETAS = (0.9, 0.99)
_CARDS_PER_BID = 4
_POINTS_WEIGHT = 0.1  # beside a ranking, points are learned only to be reported


class Objective(nn.Module):
    """The losses of one step, as LOSSES names them."""

    def __init__(self, model: Model, ranking: bool) -> None:
        super().__init__()
        self.model = model
        self._action_loss = ranking_loss if ranking and model.ranks else score_loss

    def forward(self, cards: Samples, bids: Samples) -> Tensor:
        with mixed_precision(cards.views.device):
            of_cards = self.model(cards.views, cards.actions, bidding=False)
            of_bids = self.model(bids.views, bids.actions, bidding=True)
        return torch.stack(
            [
                self._action_loss(of_cards, cards),
                points_loss(of_bids, bids),
                points_loss(of_cards, cards),
                value_loss(of_cards, cards) + value_loss(of_bids, bids),
            ]
        )


class Learner:
    """`model` learns; `average`, the running mean of its weights, plays and is saved."""

    def __init__(self, model: Model, config: TrainConfig) -> None:
        self.config, self.device = config, torch.device(config.device)
        self.model = model.to(self.device)
        self.average = copy.deepcopy(self.model).requires_grad_(False)
        self.cards = ReplayBuffer(config.memory)
        self.bids = ReplayBuffer(-(-config.memory // _CARDS_PER_BID))
        self.steps = self._steps_at_start = 0
        self._optimizer = torch.optim.AdamW(
            self.model.parameters(), betas=_BETAS, weight_decay=config.weight_decay, fused=True
        )
        self._objective: nn.Module = Objective(model, config.ranking)
        if distributed.is_initialized():
            group = distributed.new_group(backend="nccl") if config.device == "cuda" else None
            self._objective = DistributedDataParallel(self._objective, process_group=group)
        weights = [1.0, 1.0, _POINTS_WEIGHT * model.ranks, config.value_weight]
        self._loss_weights = torch.tensor(weights, device=self.device)

    def learn(self, steps: int, share_done: float, seed: int) -> dict[str, float]:
        """Take `steps` steps on the replay buffers, and return the mean losses."""
        config, random = self.config, torch.Generator(self.device).manual_seed(seed)
        totals = torch.zeros(len(LOSSES), device=self.device)
        means, weights = list(self.average.parameters()), list(self.model.parameters())
        (group,) = self._optimizer.param_groups
        for _ in range(steps):
            self.steps += 1
            cards = self.cards.sample(config.batch_size, random)
            bids = self.bids.sample(-(-config.batch_size // _CARDS_PER_BID), random)
            losses = self._objective(cards, bids)
            self.model.zero_grad()
            torch.dot(losses, self._loss_weights).backward()  # type: ignore[no-untyped-call]
            since_start = self.steps - self._steps_at_start
            group["lr"] = learning_rate(config, share_done, self.steps, since_start)
            self._optimizer.step()
            kept = min(config.averaging, self.steps / (self.steps + 10))  # forget the start fast
            get_ema_multi_avg_fn(kept)(means, weights, self.steps)  # type: ignore[no-untyped-call]
            totals += losses.detach()
        for mean, buffer in zip(self.average.buffers(), self.model.buffers(), strict=True):
            mean.copy_(buffer)
        return dict(zip(LOSSES, (totals / steps).tolist(), strict=True))

    def is_finite(self) -> bool:
        return all(weights.isfinite().all() for weights in self.average.parameters())

    def tensors(self) -> dict[str, Tensor]:
        """All that `restore` needs, under flat names."""
        parts = {
            "module": self.model.module.state_dict(),
            "average": self.average.module.state_dict(),
        }
        parts |= {str(key): state for key, state in self._optimizer.state_dict()["state"].items()}
        flat = {f"{part}/{name}": item for part in parts for name, item in parts[part].items()}
        return flat | {"learner/steps": torch.tensor(self.steps)}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for flat_name, tensor in tensors.items():
            part, _, name = flat_name.partition("/")
            parts[part][name] = tensor
        try:
            self.steps = self._steps_at_start = int(parts["learner"]["steps"])
            self.model.module.load_state_dict(parts["module"])
            self.average.module.load_state_dict(parts["average"])
        except (KeyError, RuntimeError) as error:
            raise EuchreError(f"the saved run does not fit its network: {error}") from None
        moments = {int(key): state for key, state in parts.items() if key.isdecimal()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
