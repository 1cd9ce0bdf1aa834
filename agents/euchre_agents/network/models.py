"""The networks as torch modules. `Model` gives the built-in ones and a user's one interface.

Your own network is built as `NAME(inputs, outputs)`, where both arguments are sizes. It maps
`[batch, inputs]` to `[batch, outputs]`: a value in points for each of the 33 actions, and then the
state value. Training uses bfloat16 where the hardware has it.

`forward` may have further parameters:

- `segments` gets the inputs as a dict by segment name, each `[batch, *shape]`.
- `features` gets `[batch, 33, 96]`: the features of each output's action, or zeros if that action
  is illegal.
- `history` gets the `History` of the hand as int64 tensors, for a sequence model. Its suits are
  relative, as in the `observation` inputs, whatever `inputs` is.

It may also return a tuple:

- With `(outputs, scores)`, cards are chosen by `scores`, which are `[batch, 33]` and are trained by
  the ranking loss.
- With `(outputs, {name: tensor})` or `(outputs, scores, {name: tensor})`, your own algorithm gets
  each `[batch, ...]` tensor as `estimate(...).auxiliary[name]`, and can give it a loss. The
  built-in algorithms ignore it.

The module stays in evaluation mode while it learns, so that the policy that learns is the one that
plays. So dropout does nothing, and batch normalization keeps its initial statistics. `LayerNorm`
works as usual.
"""

import inspect
from math import prod
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn

from euchre_agents.devices.tensors import ViewTensor, to_tensor
from euchre_agents.external.loading import load_object
from euchre_agents.network.architecture import (
    MLP,
    SCORER,
    Architecture,
)
from euchre_agents.network.batches import (
    allowed_action_slots,
    encode_batch,
    encode_history,
)
from euchre_agents.network.encoders.catalogue import FEATURES, OUTPUTS, VALUE
from euchre_agents.network.layers import Tower, perceptron
from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_env.table import Table


class ModelOutputs(NamedTuple):
    """The fields of `Estimates`, and any further outputs of a user's network."""

    scores: Tensor
    points: Tensor
    values: Tensor
    auxiliary: dict[str, Tensor]  # Each is [views, ...].


class ModuleOutputs(NamedTuple):
    """What an `mlp` or a user's module gives, which is for every action."""

    outputs: Tensor  # [views, OUTPUTS]
    scores: Tensor | None  # [views, ACTIONS]
    auxiliary: dict[str, Tensor]


class Model(nn.Module):
    """Any network, as a function from views and actions to `ModelOutputs`.

    Attributes:
        module: The network itself, which is the part that a checkpoint stores.
        has_scores: Whether it gives cards a score apart from their points, for the ranking loss.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.has_scores = architecture.network == SCORER and architecture.separate_scores
        self.module: nn.Module
        self._input_size = architecture.encoder.size
        self._extra_parameters: set[str] = set()  # A user's `forward` may ask for more than inputs.
        if architecture.network == SCORER:
            card_tower = Tower(architecture.tower(bidding=False))
            bid_tower = Tower(architecture.tower(bidding=True))
            self.module = nn.ModuleDict({"cards": card_tower, "bids": bid_tower})
        elif architecture.network == MLP:
            self.module = perceptron(architecture.tower(bidding=False).trunk.values())
        else:
            self._build_user_module(architecture.network)

    def forward(self, view_bytes: ViewTensor, actions: Tensor, bidding: bool) -> ModelOutputs:
        """The float32 estimates for `actions`, which are int8 `[views, slots]`, legal or NONE.

        The views are all bids if `bidding` is true, and otherwise all choices of a card. A bid's
        score is its points, and so is a card's unless `has_scores`.
        """
        batch = encode_batch(self.architecture.encoder, view_bytes, actions)
        batch = batch._replace(inputs=batch.inputs.to(compute_dtype(view_bytes.device)))
        auxiliary: dict[str, Tensor] = {}
        if self.architecture.network == SCORER:
            tower = self.module.get_submodule("bids" if bidding else "cards")
            scores, points, values = tower(batch)
        else:
            outputs, all_scores, auxiliary = self._run_on_all_actions(view_bytes, batch.inputs)
            points = outputs.gather(1, batch.output_indices)
            values = outputs[:, VALUE]
            if all_scores is None or bidding:
                scores = points
            else:
                # An empty slot's index is VALUE, which has no score. It wraps around to the first.
                scores = all_scores.gather(1, batch.output_indices % ACTIONS)
        if bidding or not self.has_scores:
            points = scores
        return ModelOutputs(scores, points, values, auxiliary)

    if TYPE_CHECKING:
        __call__ = forward  # torch lets a call take any arguments.

    def arrays(self) -> dict[str, Array]:
        """The module's state dict as NumPy arrays."""
        return {name: tensor.cpu().numpy() for name, tensor in self.module.state_dict().items()}

    def reads(self, extra: str) -> bool:
        """Whether a user's module asks for `segments`, `features` or `history`."""
        return extra in self._extra_parameters

    def run_module(self, inputs: Tensor, **extras: object) -> ModuleOutputs:
        """Run an `mlp` or a user's module. Its outputs may be followed by scores, and by a dict."""
        if self.reads("segments"):
            extras["segments"] = self.split_into_segments(inputs)
        result = self.module(inputs, **extras)
        outputs, *others = result if isinstance(result, tuple) else (result,)
        named = others.pop() if others and isinstance(others[-1], dict) else {}
        (scores,) = others or [None]
        auxiliary = {name: output.float() for name, output in named.items()}
        return ModuleOutputs(outputs.float(), None if scores is None else scores.float(), auxiliary)

    def split_into_segments(self, inputs: Tensor) -> dict[str, Tensor]:
        segments = self.architecture.encoder.segments
        pieces = torch.split(inputs, [prod(segment.shape) for segment in segments], 1)
        return {
            segment.name: piece.reshape(-1, *segment.shape)
            for segment, piece in zip(segments, pieces, strict=True)
        }

    def _run_on_all_actions(self, view_bytes: ViewTensor, inputs: Tensor) -> ModuleOutputs:
        extras: dict[str, object] = {}
        if self.reads("features"):
            extras["features"] = self._features_by_output(view_bytes, inputs.dtype)
        if self.reads("history"):
            extras["history"] = encode_history(view_bytes)
        return self.run_module(inputs, **extras)

    def _features_by_output(self, view_bytes: ViewTensor, dtype: torch.dtype) -> Tensor:
        """The features of each output's action, `[views, ACTIONS, features]`; zeros if illegal."""
        legal_actions = allowed_action_slots(view_bytes, only_candidates=False)
        legal = encode_batch(self.architecture.encoder, view_bytes, legal_actions)
        features = view_bytes.new_zeros((len(view_bytes), OUTPUTS, FEATURES.itemsize), dtype=dtype)
        rows = torch.arange(len(view_bytes), device=view_bytes.device)[:, None]
        features[rows, legal.output_indices] = legal.features.to(dtype)
        return features[:, :ACTIONS]

    def _build_user_module(self, spec: str) -> None:
        """Build the module and run it once, which checks it and initializes any lazy layers."""
        factory = load_object(spec)
        view_bytes = to_tensor(Table().views().records).repeat(2, 1)
        inputs = torch.zeros(len(view_bytes), self._input_size)
        try:
            self.module = factory(self._input_size, OUTPUTS).eval()
            parameters = list(inspect.signature(self.module.forward).parameters)
            self._extra_parameters = set(parameters[1:])
            with torch.no_grad():
                outputs, scores, auxiliary = self._run_on_all_actions(view_bytes, inputs)
        except Exception as error:
            raise EuchreError(f"the network {spec} failed: {error!r}") from error

        _check_shape(spec, "outputs", outputs, len(view_bytes), OUTPUTS)
        if scores is not None:
            _check_shape(spec, "scores", scores, len(view_bytes), ACTIONS)
        for name, output in auxiliary.items():
            if output.shape[:1] != (len(view_bytes),):
                raise EuchreError(f"{spec} must give its output {name!r} a row for each input")
        self.has_scores = scores is not None and self.architecture.separate_scores
        self.module.train()


def compute_dtype(device: torch.device) -> torch.dtype:
    if torch.is_autocast_enabled(device.type):
        return torch.get_autocast_dtype(device.type)
    return torch.float32


def _check_shape(spec: str, what: str, result: Tensor, rows: int, columns: int) -> None:
    if result.shape != (rows, columns):
        raise EuchreError(f"{spec} must give {columns} {what} a row, not {tuple(result.shape[1:])}")
