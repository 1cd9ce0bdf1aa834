"""Encoding a batch of views as the tensors that a torch module reads, on the views' own device.

Here `views` are VIEW records as bytes, int8 `[views, VIEW.itemsize]`. `actions` are int8
`[views, slots]`, where each slot holds a legal action of its view, or NONE if it is empty.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from euchre_agents.candidates import MAX_LEGAL
from euchre_agents.devices.tensors import Records, launch
from euchre_agents.network.encoders.catalogue import FEATURES, INPUTS, Encoder
from euchre_agents.network.kernels import encode_row, list_actions
from euchre_env.core.state import MAX_MOVES, NONE, VIEW
from euchre_env.history import History, write_history


class EncodedBatch(NamedTuple):
    """The encoding of some views, and of a list of actions in each."""

    inputs: Tensor  # [views, encoder.size]
    features: Tensor  # int8 [views, slots, features]
    output_indices: Tensor  # int64 [views, slots]: an action's output, or VALUE in an empty slot.


def encode_batch(encoder: Encoder, views: Tensor, actions: Tensor) -> EncodedBatch:
    """The int8 inputs for `views`, with the features and the output of each of `actions`."""
    inputs = views.new_zeros((len(views), INPUTS.itemsize))
    features = views.new_zeros((*actions.shape, FEATURES.itemsize))
    output_indices = views.new_empty(actions.shape, dtype=torch.int64)
    launch(
        encode_row,
        len(views),
        Records(views, VIEW),
        actions,
        encoder.number,
        Records(inputs, INPUTS),
        Records(features, FEATURES),
        output_indices,
    )
    return EncodedBatch(inputs[:, : encoder.size], features, output_indices)


def encode_history(views: Tensor) -> History:
    """`Views.history("relative")` as int64 tensors, which an embedding layer can take."""
    seats, phases, actions = views.new_full((3, len(views), MAX_MOVES), NONE, dtype=torch.int64)
    lengths = views.new_empty(len(views), dtype=torch.int64)
    launch(write_history, len(views), Records(views, VIEW), True, seats, phases, actions, lengths)
    return History(seats, phases, actions, lengths)  # type: ignore[arg-type]


def allowed_action_slots(views: Tensor, only_candidates: bool) -> Tensor:
    """Each view's candidates or legal actions, as int8 `[views, MAX_LEGAL]` padded with NONE."""
    actions = views.new_full((len(views), MAX_LEGAL), NONE)
    launch(list_actions, len(views), Records(views, VIEW), only_candidates, actions)
    return actions
