"""The torch layers that the built-in networks are made of."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from euchre_agents.network.agent import Estimates
from euchre_agents.network.architecture import CONTEXT_START, POINTS, SCORE, TowerShape
from euchre_agents.network.batches import EncodedBatch
from euchre_agents.network.encoders.catalogue import VALUE

_ROW_MULTIPLE = 128


def padded_rows(rows: Tensor) -> Tensor:
    """Return `rows` with its first entry repeated at the end, up to a round length.

    Torch prepares a matrix product anew for each shape, so it pays to have few of them.
    """
    padding = math.ceil(len(rows) / _ROW_MULTIPLE) * _ROW_MULTIPLE - len(rows)
    return torch.cat([rows, rows[:1].expand(padding)]) if padding else rows


class _Bfloat16Relu(torch.autograd.Function):
    """ReLU in place, on the bits of bfloat16 numbers, which as int16 have the same signs.

    On a CPU this is several times as fast as torch's own, which converts every number to float32.
    """

    @staticmethod
    def forward(ctx: Any, values: Tensor) -> Tensor:
        values.view(torch.int16).clamp_(min=0)
        ctx.mark_dirty(values)
        ctx.save_for_backward(values)
        return values

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:  # type: ignore[override]
        (outputs,) = ctx.saved_tensors
        is_positive: Tensor = outputs.view(torch.int16).clamp(max=1)
        return is_positive.mul_(gradient.view(torch.int16)).view(torch.bfloat16)


class Relu(nn.Module):
    """ReLU in place."""

    def forward(self, values: Tensor) -> Tensor:
        if values.dtype == torch.bfloat16 and values.is_cpu:
            return _Bfloat16Relu.apply(values)  # type: ignore[no-any-return, no-untyped-call]
        return values.relu_()


def perceptron(layers: Iterable[tuple[int, int]]) -> nn.Sequential:
    """Linear layers with these numbers of inputs and outputs, and a ReLU between each two."""
    modules: list[nn.Module] = []
    for inputs, outputs in layers:
        if modules:
            modules.append(Relu())
        modules.append(nn.Linear(inputs, outputs))
    return nn.Sequential(*modules)


class Tower(nn.Module):
    """The half of a `scorer` network that handles bids, or the half that handles cards.

    The trunk runs once for a view, and the scorer once for each of its actions:

        base_scores, value, context = trunk(inputs)
        score_term, points = scorer(relu(embedding(features[action]) + context))
        score = base_scores[action] + score_term
    """

    def __init__(self, shape: TowerShape) -> None:
        super().__init__()
        embedding_layer, *scorer_layers = shape.scorer.values()
        feature_count, width = embedding_layer
        self.feature_slice = slice(shape.first_feature, shape.first_feature + feature_count)
        self.trunk = perceptron(shape.trunk.values())
        self.embedding = nn.Linear(feature_count, width)
        self.scorer = perceptron(scorer_layers)

    def forward(self, batch: EncodedBatch) -> Estimates[Tensor]:
        head = self.trunk(batch.inputs).float()
        base_outputs, context = head.split([CONTEXT_START, self.embedding.out_features], 1)

        # About half of the slots are empty, so the scorer runs on a flat list of the others.
        views, slots = batch.output_indices.shape
        filled = (batch.output_indices != VALUE).flatten().nonzero().squeeze(1)
        padded = padded_rows(filled)
        features = batch.features.flatten(0, 1).index_select(0, padded)[:, self.feature_slice]
        hidden = context.contiguous().index_select(0, padded // slots)
        hidden += self.embedding(features.to(batch.inputs.dtype))
        outputs = self.scorer(hidden.relu_())[: len(filled), : POINTS + 1].float()
        outputs = head.new_zeros(views * slots, POINTS + 1).index_copy(0, filled, outputs)
        outputs = outputs.unflatten(0, (views, slots))

        scores = base_outputs.gather(1, batch.output_indices) + outputs[..., SCORE]
        return Estimates(scores, outputs[..., POINTS], base_outputs[:, VALUE])
