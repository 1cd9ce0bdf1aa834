"""The network: from a view's inputs to what each action, and the position, are worth."""

import copy
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from euchre_agents.loading import load_object
from euchre_agents.network import kernels
from euchre_agents.network.devices import Records, fast_float, launch
from euchre_agents.network.features import LAYOUTS, Inputs
from euchre_env.actions import ACTIONS
from euchre_env.errors import EuchreError

# An output for each action, in points: only their differences count. Then the position's value.
VALUE = ACTIONS
OUTPUTS = ACTIONS + 1

BUILT_IN = "mlp"
_CPU_BATCH = 2048  # rows whose activations fit the processor's cache


@dataclass(frozen=True)
class Architecture:
    """`network` is "mlp", or MODULE:NAME of a user's `NAME(inputs, outputs) -> nn.Module`."""

    network: str
    inputs: Inputs
    width: int
    depth: int

    def build(self) -> nn.Module:
        inputs = LAYOUTS[self.inputs].itemsize
        if self.network == BUILT_IN:
            return perceptron(inputs, self.width, self.depth)
        factory = load_object(self.network)
        try:
            module = factory(inputs, OUTPUTS)
            with torch.no_grad():
                shape = tuple(module.eval()(torch.zeros(2, inputs)).shape)
        except Exception as error:
            raise EuchreError(f"the network {self.network} failed: {error!r}") from error
        if shape != (2, OUTPUTS):
            raise EuchreError(f"{self.network} must give {OUTPUTS} outputs a row, not {shape[1:]}")
        return module.train()  # type: ignore[no-any-return]


class Rectifier(nn.Module):
    """ReLU. Outside learning, bfloat16 goes by its sign bit: ten times as fast on a CPU."""

    def forward(self, values: Tensor) -> Tensor:
        if values.requires_grad or values.dtype != torch.bfloat16:
            return values.relu_()
        return values.view(torch.int16).clamp_min_(0).view(torch.bfloat16)


def perceptron(inputs: int, width: int, depth: int) -> nn.Module:
    layers: list[nn.Module] = []
    for size_in, size_out in pairwise([inputs] + [width] * depth):
        layers += [nn.Linear(size_in, size_out), Rectifier()]
    return nn.Sequential(*layers, nn.Linear(width, OUTPUTS))


class Judgement(NamedTuple):
    """A network's look at a batch of views."""

    inputs: Tensor  # int8 [views, inputs]
    meanings: Tensor  # int8 [views, ACTIONS]: each output's action, NONE where not legal
    outputs: Tensor  # float32 [views, OUTPUTS]


class Network:
    """A module that is only run, with the inputs that it takes."""

    def __init__(
        self,
        module: nn.Module,
        inputs: Inputs,
        precision: torch.dtype = torch.float32,
        device: str | None = None,
    ) -> None:
        self.module = copy.deepcopy(module).to(device, precision).eval().requires_grad_(False)
        for layer in self.module.modules():
            if isinstance(layer, nn.Linear) and precision == torch.float32:
                # Stored column by column, weights are not repacked at every call on a CPU.
                layer.weight.data = layer.weight.data.T.contiguous().T
        self.inputs = inputs
        self.precision = precision

    @classmethod
    def fast(cls, module: nn.Module, inputs: Inputs) -> "Network":
        """At the precision that runs fastest, for playing out many hands."""
        return cls(module, inputs, fast_float(next(module.parameters()).device))

    def judge(self, views: Records) -> Judgement:
        rows, layout = len(views.rows), LAYOUTS[self.inputs]
        inputs = views.rows.new_zeros((rows, layout.itemsize))
        meanings = views.rows.new_zeros((rows, ACTIONS))
        kernel = kernels.ranked_inputs if self.inputs == "ranked" else kernels.observation_inputs
        launch(kernel, rows, views, Records(inputs, layout), meanings)
        parts = [inputs] if inputs.is_cuda else torch.split(inputs, _CPU_BATCH)
        outputs = torch.cat([self.module(part.to(self.precision)) for part in parts])
        return Judgement(inputs, meanings, outputs.float())


def choose(views: Records, judgement: Judgement, temperature: float) -> Tensor:
    """For each view the number of an output: the best, or a draw at a temperature in points."""
    chosen = views.rows.new_empty(len(views.rows), dtype=torch.int64)
    outputs, meanings = judgement.outputs, judgement.meanings
    launch(kernels.choose, len(chosen), views, outputs, meanings, float(temperature), chosen)
    return chosen


def actions_of(judgement: Judgement, chosen: Tensor) -> Tensor:
    return judgement.meanings.gather(1, chosen[:, None]).squeeze(1).long()
