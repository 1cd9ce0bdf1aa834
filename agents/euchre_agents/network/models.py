"""The networks as torch modules: the built-in ones, and a user's behind the same call."""

import inspect
from collections.abc import Iterable
from math import prod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from euchre_agents.candidates import MAX_LEGAL
from euchre_agents.devices.tensors import Records, launch, to_tensor
from euchre_agents.external.loading import load_object
from euchre_agents.network.agent import Estimates
from euchre_agents.network.architecture import (
    CONTEXT,
    MLP,
    POINTS,
    SCORE,
    SCORER,
    Architecture,
    TowerShape,
)
from euchre_agents.network.encoders.catalogue import FEATURES, INPUTS, OUTPUTS, VALUE, Encoder
from euchre_agents.network.kernels import encode_row, list_options
from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import NONE, VIEW, Array
from euchre_env.errors import EuchreError
from euchre_env.table import Table


class Encoded(NamedTuple):
    """Views, each with some of its actions."""

    inputs: Tensor  # [views, encoder.size]
    features: Tensor  # int8 [views, slots, features]
    outputs: Tensor  # int64 [views, slots]: each action's output; VALUE for an empty slot


def perceptron(layers: Iterable[tuple[int, int]]) -> nn.Sequential:
    modules = [part for sizes in layers for part in (nn.Linear(*sizes), nn.ReLU(inplace=True))]
    return nn.Sequential(*modules[:-1])


class Tower(nn.Module):
    """A trunk reads the position. One scorer, shared by all actions, weighs each in its light."""

    def __init__(self, shape: TowerShape) -> None:
        super().__init__()
        (features, width), *scorer = shape.scorer.values()
        self.features = slice(shape.first_feature, shape.first_feature + features)
        self.trunk = perceptron(shape.trunk.values())
        self.embedding = nn.Linear(features, width)
        self.scorer = perceptron(scorer)

    def forward(self, batch: Encoded) -> Estimates[Tensor]:
        head = self.trunk(batch.inputs)
        plain, context = head.split([CONTEXT, self.embedding.out_features], 1)
        actions = self.embedding(batch.features[..., self.features].to(batch.inputs.dtype))
        judged = self.scorer((actions + context[:, None]).relu_().flatten(0, 1))
        judged, plain = judged.float().unflatten(0, batch.outputs.shape), plain.float()
        scores = plain.gather(1, batch.outputs) + judged[..., SCORE]
        return Estimates(scores, judged[..., POINTS], plain[:, VALUE])


class Model(nn.Module):
    """Any network, from views to estimates. `module` is the part that a checkpoint stores."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture, self.size = architecture, architecture.encoder.size
        self.ranks = architecture.network == SCORER  # whether its scores differ from its points
        self.module: nn.Module
        self._extras: set[str] = set()
        if architecture.network == SCORER:
            towers = {"cards": architecture.tower(False), "bids": architecture.tower(True)}
            self.module = nn.ModuleDict({name: Tower(shape) for name, shape in towers.items()})
        elif architecture.network == MLP:
            self.module = perceptron(architecture.tower(False).trunk.values())
        else:
            self._make_users_module(architecture.network)

    def forward(self, views: Tensor, actions: Tensor, bidding: bool) -> Estimates[Tensor]:
        """`views` are VIEW records as bytes: all of bids or all of cards, as `bidding` says.

        `actions` are int8 `[views, slots]`, legal or NONE.
        """
        batch, device = encode_views(self.architecture.encoder, views, actions), views.device.type
        mixed = torch.is_autocast_enabled(device)
        precision = torch.get_autocast_dtype(device) if mixed else torch.float32
        batch = batch._replace(inputs=batch.inputs.to(precision))
        if self.architecture.network == SCORER:
            tower = self.module.get_submodule("bids" if bidding else "cards")
            scores, points, values = tower(batch)
            return Estimates(scores, scores if bidding else points, values)
        outputs, scores = self._call_flat(views, batch.inputs)
        points = outputs.gather(1, batch.outputs)
        scores = points if scores is None or bidding else scores.gather(1, batch.outputs % ACTIONS)
        return Estimates(scores, points, outputs[:, VALUE])

    def arrays(self) -> dict[str, Array]:
        """The module's state dict, in the host's memory."""
        return {name: tensor.cpu().numpy() for name, tensor in self.module.state_dict().items()}

    def _call_flat(self, views: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor | None]:
        """The outputs of a module that has one for every action, and its scores if it gives any."""
        extras, encoder = dict[str, object](), self.architecture.encoder
        if "segments" in self._extras:
            pieces = torch.split(inputs, [prod(segment.shape) for segment in encoder.segments], 1)
            extras["segments"] = {
                segment.name: piece.reshape(len(inputs), *segment.shape)
                for segment, piece in zip(encoder.segments, pieces, strict=True)
            }
        if "features" in self._extras:
            legal = encode_views(encoder, views, allowed_action_slots(views, only_candidates=False))
            by_output = inputs.new_zeros((len(inputs), OUTPUTS, FEATURES.itemsize))
            rows = torch.arange(len(inputs), device=inputs.device)[:, None]
            by_output[rows, legal.outputs] = legal.features.to(inputs.dtype)
            extras["features"] = by_output[:, :ACTIONS]
        answer = self.module(inputs, **extras)
        outputs, scores = answer if isinstance(answer, tuple) else (answer, None)
        return outputs.float(), None if scores is None else scores.float()

    def _make_users_module(self, name: str) -> None:
        factory, views = load_object(name), to_tensor(Table().views().records).repeat(2, 1)
        try:
            self.module = factory(self.size, OUTPUTS).eval()
            self._extras = set(list(inspect.signature(self.module.forward).parameters)[1:])
            with torch.no_grad():
                outputs, scores = self._call_flat(views, torch.zeros(len(views), self.size))
        except Exception as error:
            raise EuchreError(f"the network {name} failed: {error!r}") from error
        for what, given, count in (("outputs", outputs, OUTPUTS), ("scores", scores, ACTIONS)):
            if given is not None and given.shape != (len(views), count):
                shape = tuple(given.shape[1:])
                raise EuchreError(f"{name} must give {count} {what} a row, not {shape}")
        self.ranks = scores is not None
        self.module.train()


def encode_views(encoder: Encoder, views: Tensor, actions: Tensor) -> Encoded:
    inputs = views.new_zeros((len(views), INPUTS.itemsize))
    features = views.new_zeros((*actions.shape, FEATURES.itemsize))
    outputs = views.new_empty(actions.shape, dtype=torch.int64)
    launch(
        encode_row, len(views), Records(views, VIEW), actions, encoder.number,
        Records(inputs, INPUTS), Records(features, FEATURES), outputs,
    )  # fmt: skip
    return Encoded(inputs[:, : encoder.size], features, outputs)


def allowed_action_slots(views: Tensor, only_candidates: bool) -> Tensor:
    """int8 `[views, MAX_LEGAL]`: each view's candidates or legal actions, padded with NONE."""
    actions = views.new_full((len(views), MAX_LEGAL), NONE)
    launch(list_options, len(views), Records(views, VIEW), only_candidates, actions)
    return actions
