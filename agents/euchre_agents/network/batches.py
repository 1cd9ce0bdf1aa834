"""Encoding a batch of views as the tensors that a torch module reads, on the views' own device.

Here `actions` are int8 `[views, slots]`, where each slot holds a legal action of its view, or NONE
if it is empty.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from euchre_agents.candidates import MAX_LEGAL
from euchre_agents.devices.tensors import Records, ViewTensor, launch
from euchre_agents.network.encoders.catalogue import FEATURES, INPUTS, Encoder
from euchre_agents.network.kernels import encode_row, list_actions
from euchre_env.core.state import MAX_MOVES, NONE, VIEW
from euchre_env.history import History, write_history


class EncodedBatch(NamedTuple):
    """The encoding of some views, and of a list of actions in each."""

    inputs: Tensor  # [views, encoder.size]
    features: Tensor  # int8 [views, slots, features]
    output_indices: Tensor  # int64 [views, slots]: an action's output, or VALUE in an empty slot.


def encode_batch(encoder: Encoder, view_bytes: ViewTensor, actions: Tensor) -> EncodedBatch:
    """The int8 inputs for `view_bytes`, with the features and the output of each of `actions`."""
    inputs = view_bytes.new_zeros((len(view_bytes), INPUTS.itemsize))
    features = view_bytes.new_zeros((*actions.shape, FEATURES.itemsize))
    output_indices = view_bytes.new_empty(actions.shape, dtype=torch.int64)
    launch(
        encode_row,
        len(view_bytes),
        Records(view_bytes, VIEW),
        actions,
        encoder.number,
        Records(inputs, INPUTS),
        Records(features, FEATURES),
        output_indices,
    )
    return EncodedBatch(inputs[:, : encoder.size], features, output_indices)


def encode_history(view_bytes: ViewTensor) -> History:
    """`Views.history("relative")` as int64 tensors, which an embedding layer can take."""
    rows = len(view_bytes)
    seats, phases, actions = view_bytes.new_full((3, rows, MAX_MOVES), NONE, dtype=torch.int64)
    lengths = view_bytes.new_empty(rows, dtype=torch.int64)
    launch(write_history, rows, Records(view_bytes, VIEW), True, seats, phases, actions, lengths)
    return History(seats, phases, actions, lengths)  # type: ignore[arg-type]


def allowed_action_slots(view_bytes: ViewTensor, only_candidates: bool) -> Tensor:
    """Each view's candidates or legal actions, as int8 `[views, MAX_LEGAL]` padded with NONE."""
    actions = view_bytes.new_full((len(view_bytes), MAX_LEGAL), NONE)
    launch(list_actions, len(view_bytes), Records(view_bytes, VIEW), only_candidates, actions)
    return actions
