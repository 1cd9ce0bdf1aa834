"""Learning from decisions: a memory of the latest ones, the loss, and the optimizer."""

import copy
from collections import defaultdict

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from euchre_agents.network.devices import fast_float
from euchre_agents.network.model import VALUE
from euchre_env.actions import ACTIONS
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig
from euchre_training.selfplay import Decisions

_WARM_UP_STEPS = 20
_BETAS = (0.9, 0.99)


def losses(outputs: Tensor, batch: Decisions) -> tuple[Tensor, Tensor]:
    """The action loss, which looks only at differences between actions, and the value loss."""
    errors = (outputs[:, :ACTIONS] - batch.returns) * batch.tried
    shared = errors.sum(1, keepdim=True) / batch.tried.sum(1, keepdim=True)
    action_loss = ((errors - shared) * batch.tried).square().sum(1).mean()
    value_loss = (outputs[:, VALUE] - batch.returns.gather(1, batch.chosen[:, None])[:, 0]).square()
    return action_loss, value_loss.mean()


class Memory:
    """The latest `capacity` decisions."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.added = capacity, 0
        self._columns: list[Tensor] = []

    def add(self, decisions: Decisions) -> None:
        if not self._columns:
            self._columns = [new.new_empty((self.capacity, *new.shape[1:])) for new in decisions]
        count = min(len(decisions.chosen), self.capacity)
        rows = (self.added + torch.arange(count, device=decisions.chosen.device)) % self.capacity
        for column, new in zip(self._columns, decisions, strict=True):
            column.index_copy_(0, rows, new[:count])
        self.added += count

    def sample(self, count: int, random: torch.Generator) -> Decisions:
        held = min(self.added, self.capacity)
        rows = torch.randint(held, (count,), generator=random, device=random.device)
        return Decisions(*(column.index_select(0, rows) for column in self._columns))


class Learner:
    """`module` learns; `average`, the running mean of its weights, plays and is saved."""

    def __init__(self, module: nn.Module, config: TrainConfig) -> None:
        self.config, self.device = config, torch.device(config.device)
        self.module = module.to(self.device)
        self.average = copy.deepcopy(self.module).requires_grad_(False)
        self.memory = Memory(config.memory)
        self.steps = 0
        self._optimizer = torch.optim.AdamW(
            self.module.parameters(), betas=_BETAS, weight_decay=config.weight_decay, fused=True
        )
        shared = torch.distributed.is_initialized()
        self._forward = DistributedDataParallel(self.module) if shared else self.module

    def learn(self, steps: int, share_done: float, seed: int) -> dict[str, float]:
        """Take `steps` steps on what is in memory, and return the mean losses."""
        config, precision = self.config, fast_float(self.device)
        random = torch.Generator(self.device).manual_seed(seed)
        decay = min(1.0, (1 - share_done) / config.decay_share) if config.decay_share else 1.0
        totals = torch.zeros(2, device=self.device)
        for _ in range(steps):
            self.steps += 1
            batch = self.memory.sample(config.batch_size, random)
            with torch.autocast(self.device.type, torch.bfloat16, precision == torch.bfloat16):
                outputs = self._forward(batch.inputs.to(precision))
            action_loss, value_loss = losses(outputs.float(), batch)
            self.module.zero_grad()
            (action_loss + config.value_weight * value_loss).backward()  # type: ignore[no-untyped-call]
            self._update(config.learning_rate * decay * min(1.0, self.steps / _WARM_UP_STEPS))
            totals += torch.stack([action_loss, value_loss]).detach()
        return dict(zip(("action_loss", "value_loss"), (totals / steps).tolist(), strict=True))

    @torch.no_grad()
    def _update(self, learning_rate: float) -> None:
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._optimizer.step()
        kept = min(self.config.averaging, self.steps / (self.steps + 10))  # forget the start fast
        for mean, now in zip(self.average.parameters(), self.module.parameters(), strict=True):
            mean.lerp_(now, 1 - kept)
        for mean_buffer, buffer in zip(self.average.buffers(), self.module.buffers(), strict=True):
            mean_buffer.copy_(buffer)

    def is_finite(self) -> bool:
        return all(weights.isfinite().all() for weights in self.average.parameters())

    def tensors(self) -> dict[str, Tensor]:
        """All that `restore` needs, under flat names."""
        parts = {"module": self.module.state_dict(), "average": self.average.state_dict()}
        parts |= {str(key): state for key, state in self._optimizer.state_dict()["state"].items()}
        flat = {f"{part}/{name}": item for part in parts for name, item in parts[part].items()}
        return flat | {"learner/steps": torch.tensor(self.steps)}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for flat_name, tensor in tensors.items():
            part, _, name = flat_name.partition("/")
            parts[part][name] = tensor
        try:
            self.steps = int(parts["learner"]["steps"])
            self.module.load_state_dict(parts["module"])
            self.average.load_state_dict(parts["average"])
        except (KeyError, RuntimeError) as error:
            raise EuchreError(f"the saved run does not fit its network: {error}") from None
        moments = {int(key): state for key, state in parts.items() if key.isdecimal()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
