"""The network in training, with its optimizer, its schedule and the EMA of its weights."""

import copy
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeVar

import torch
from torch import Tensor, distributed, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from euchre_agents.agent import Agent
from euchre_agents.devices.tensors import ViewTensor, mixed_precision, take_rows
from euchre_agents.network.layers import padded_rows
from euchre_agents.network.models import Model, ModelOutputs
from euchre_agents.network.torch_agent import are_bids
from euchre_env.core.rng import child_seed
from euchre_env.core.state import NONE
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig
from euchre_training.learning.schedule import learning_rate_factor
from euchre_training.runs.run import LEARN_STREAM, Run

T = TypeVar("T")
M = TypeVar("M", bound=nn.Module)

_ADAM_BETAS = (0.9, 0.99)
_EMA_WARMUP_STEPS = 10


class Learner:
    """What an algorithm learns with. The trainer saves it with the run, and restores it.

    `network` is the one in training. `ema_network`, the exponential moving average of its weights,
    is the agent that is rated and saved. `add_network` makes more, and can have the average follow
    one of those instead. `generator` is seeded for each round and rank.

    The networks are in evaluation mode, so `estimate` gives the policy that `collect` would follow
    with the same weights. An added module keeps the mode that you give it.
    """

    def __init__(self, run: Run, network: Model) -> None:
        self._run = run
        self.device = torch.device(run.config.device)
        # Self-play runs in evaluation mode. In training mode, dropout and batch normalization would
        # make the policy that learns differ from the one that plays.
        self.network = network.to(self.device).eval()
        self.ema_network = copy.deepcopy(self.network).requires_grad_(False)
        self.generator = torch.Generator(self.device)
        self.opened_agents: list[Agent] = []
        self.added_networks: dict[str, Model] = {}
        self._modules = nn.ModuleDict()
        self._agent_network = self.network
        self._agent_weights = list(self.network.parameters())
        self._ema_weights = list(self.ema_network.parameters())
        self._optimizer = torch.optim.AdamW(
            self.network.parameters(),
            betas=_ADAM_BETAS,
            weight_decay=run.config.weight_decay,
            fused=True,
        )
        self._peak_rates = [run.config.learning_rate]  # Each parameter group has one.
        self._steps = 0
        self._steps_at_start = 0
        self._metrics: dict[str, list[Tensor]] = defaultdict(list)
        self._gradient_group = None
        if run.ranks.count > 1 and self.device.type == "cuda":
            self._gradient_group = distributed.new_group(backend="nccl")

    @property
    def config(self) -> TrainConfig:
        """The run's settings, with every `auto` filled in."""
        return self._run.config

    @property
    def fraction_done(self) -> float:
        """The fraction of the budget that is spent, for schedules."""
        return self._run.fraction_done

    @property
    def rounds(self) -> int:
        """The number of rounds that the run has learned from, before the current one."""
        return self._run.progress.rounds

    def add_network(
        self,
        name: str,
        learning_rate: float | None = None,
        *,
        frozen: bool = False,
        is_agent: bool = False,
    ) -> Model:
        """Return a copy of `network` that is saved too, and is trained unless it is `frozen`.

        Call this in `__init__`. `estimate` takes the copy, and `SelfPlay.networks[name]` plays with
        it. With `is_agent`, `ema_network` follows the copy, which thus becomes the run's agent.
        To renew a target network, call `target.load_state_dict(learner.network.state_dict())`.
        """
        network = copy.deepcopy(self.network)
        if frozen:
            network.requires_grad_(False)
        self.added_networks[name] = self.add_module(name, network, learning_rate)
        if is_agent:
            self._agent_network = network
            self._agent_weights = list(network.parameters())
        return network

    def add_module(self, name: str, module: M, learning_rate: float | None = None) -> M:
        """Train and save another module too, such as a critic. Call this in `__init__`.

        Its rate follows the run's schedule, with `learning_rate` as the peak if that is given.
        """
        self._modules[name] = module.to(self.device)
        if weights := list(module.parameters()):
            self._optimizer.add_param_group({"params": weights})
            self._peak_rates.append(learning_rate or self.config.learning_rate)
        return module

    def open_agent(self, spec: str) -> Agent:
        """Make an agent, such as a teacher, that lasts for the run. Call this in `__init__`."""
        agent = self._run.open_agent(spec)
        self.opened_agents.append(agent)
        return agent

    def estimate(
        self, views: ViewTensor, actions: Tensor, network: Model | None = None
    ) -> ModelOutputs:
        """Run the network, or an added one, with gradients, on some of each view's actions.

        `actions` is `[views, slots]` of legal action ids, followed by -1 in any empty slots. The
        result has `scores`, `[views, slots]`, with -inf in empty slots, and `values`, `[views]`.
        `auxiliary` has any further outputs of a user's network by name, each `[views, ...]`.
        """
        network = network or self.network
        actions = actions.to(torch.int8)
        is_empty = actions == NONE
        scores = torch.zeros(actions.shape, device=self.device)
        points = torch.zeros(actions.shape, device=self.device)
        values = torch.zeros(len(views), device=self.device)
        auxiliary: dict[str, Tensor] = {}
        is_bid = are_bids(views)
        for bidding in (False, True):
            rows = (is_bid == bidding).nonzero().squeeze(1)
            count = len(rows)
            if not count:
                continue
            padded = padded_rows(rows)
            with mixed_precision(self.device):
                estimates = network(
                    take_rows(views, padded), actions.index_select(0, padded), bidding
                )
            scores = scores.index_copy(0, rows, estimates.scores[:count])
            points = points.index_copy(0, rows, estimates.points[:count])
            values = values.index_copy(0, rows, estimates.values[:count])
            for name, output in estimates.auxiliary.items():
                if name not in auxiliary:
                    auxiliary[name] = output.new_zeros((len(views), *output.shape[1:]))
                auxiliary[name] = auxiliary[name].index_copy(0, rows, output[:count])
        return ModelOutputs(scores.masked_fill(is_empty, -torch.inf), points, values, auxiliary)

    def minibatches(self, count: int, epochs: int = 1) -> Iterator[Tensor]:
        """Yield the shuffled rows of `count` samples, `batch_size` at a time, for each epoch.

        Every rank gets the same number of batches, and all are equally large. For that, an epoch
        may skip or repeat some rows.
        """
        smallest_count = min(self.gather(count))
        if not smallest_count:
            return
        size = min(self.config.batch_size, smallest_count)
        positions = torch.arange(round(smallest_count / size) * size, device=self.device) % count
        for _ in range(epochs):
            order = torch.randperm(count, generator=self.generator, device=self.device)
            yield from torch.split(order[positions], size)

    def step(self, loss: Tensor, **metrics: Tensor | float) -> None:
        """Take a step of AdamW on `loss`. Reports give the mean of each of `metrics`.

        Only the weights that `loss` depends on move. The gradients are averaged over the ranks, so
        every rank must take the same number of steps. It also updates `ema_network`.
        """
        self._optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        if self._run.ranks.count > 1:
            self._average_gradients()
        self._steps += 1
        since_start = self._steps - self._steps_at_start
        factor = learning_rate_factor(self.config, self.fraction_done, self._steps, since_start)
        for group, peak in zip(self._optimizer.param_groups, self._peak_rates, strict=True):
            group["lr"] = peak * factor
        self._optimizer.step()

        # The decay starts low, so that the EMA soon forgets the initial weights.
        decay = min(self.config.averaging, self._steps / (self._steps + _EMA_WARMUP_STEPS))
        update_ema = get_ema_multi_avg_fn(decay)  # type: ignore[no-untyped-call]
        update_ema(self._ema_weights, self._agent_weights, self._steps)
        for name, value in ({"loss": loss} | metrics).items():
            self._metrics[name].append(torch.as_tensor(value).detach().float())

    def gather(self, value: T) -> list[T]:
        """Return each rank's `value`. Every rank must call this at the same point.

        If you count steps without `minibatches`, compute their number from this.
        """
        return self._run.ranks.gather(value)

    def start_round(self) -> None:
        """The trainer calls this before `learn`."""
        run = self._run
        seed = child_seed(run.config.seed, LEARN_STREAM, run.progress.rounds, run.ranks.rank)
        self.generator.manual_seed(seed)

    def finish_round(self) -> dict[str, float]:
        """The trainer calls this after `learn`, for the means of the round's metrics."""
        # A user's network may have buffers that it updates itself. They are copied as they are.
        buffers = self._agent_network.buffers()
        for copied, buffer in zip(self.ema_network.buffers(), buffers, strict=True):
            copied.copy_(buffer)
        means = {name: torch.stack(values).mean().item() for name, values in self._metrics.items()}
        self._metrics.clear()
        return means

    def state_tensors(self) -> dict[str, Tensor]:
        """The trainer saves these, which have names of the form PART/NAME."""
        parts = {
            "module": self.network.module.state_dict(),
            "average": self.ema_network.module.state_dict(),
            "added": self._modules.state_dict(),
            "learner": {"steps": torch.tensor(self._steps)},
        }
        for parameter_number, moments in self._optimizer.state_dict()["state"].items():
            parts[str(parameter_number)] = moments
        return {
            f"{part}/{name}": tensor
            for part, tensors in parts.items()
            for name, tensor in tensors.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        """The trainer calls this with the saved `state_tensors` when a run resumes."""
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for flat_name, tensor in tensors.items():
            part, _, name = flat_name.partition("/")
            parts[part][name] = tensor
        try:
            self._steps = int(parts["learner"]["steps"])
            self.network.module.load_state_dict(parts["module"])
            self.ema_network.module.load_state_dict(parts["average"])
            self._modules.load_state_dict(parts["added"])
        except (KeyError, RuntimeError) as error:
            raise EuchreError(f"the saved run does not fit its network: {error}") from None
        self._steps_at_start = self._steps
        moments = {int(part): state for part, state in parts.items() if part.isdecimal()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})

    def _average_gradients(self) -> None:
        """Average the gradients over the ranks. A missing gradient counts as zero.

        A weight that has none on any rank gets none, so that it neither coasts nor decays.
        """
        weights = [*self.network.parameters(), *self._modules.parameters()]
        weights = [weight for weight in weights if weight.requires_grad]
        gradients = [torch.zeros_like(w) if w.grad is None else w.grad for w in weights]
        has_gradient = gradients[0].new_tensor([weight.grad is not None for weight in weights])
        flat = nn.utils.parameters_to_vector([*gradients, has_gradient])
        distributed.all_reduce(flat, group=self._gradient_group)
        flat /= self._run.ranks.count
        sizes = [weight.numel() for weight in weights]
        *means, rank_shares = torch.split(flat, [*sizes, len(weights)])
        for weight, mean, rank_share in zip(weights, means, rank_shares, strict=True):
            if weight.grad is not None or rank_share > 0:
                weight.grad = mean.view_as(weight)
