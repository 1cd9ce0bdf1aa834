"""The kernels that go before and after a torch module, on the CPU or the GPU.

Each fills one row of its output arrays. `devices.tensors.launch` runs it for every row.
"""

import numpy as np

from euchre_agents.candidates import MAX_LEGAL, allowed_actions
from euchre_agents.network.encoders.catalogue import (
    VALUE,
    encode_action,
    encode_view,
    output_index,
)
from euchre_agents.network.policy import sample_slot
from euchre_env._support.bits import lowest, without_lowest
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.record_arrays import ViewArray
from euchre_env.core.state import NONE, Array


@jitable
def list_actions(row: int, view_records: ViewArray, only_candidates: bool, actions: Array) -> None:
    """Fill a row of `[views, MAX_LEGAL]` with the view's candidates or legal actions, then NONE."""
    remaining = allowed_actions(view_records[row], only_candidates)
    for slot in range(MAX_LEGAL):
        actions[row, slot] = lowest(remaining) if remaining else NONE
        remaining = without_lowest(remaining)


@jitable
def encode_row(
    row: int,
    view_records: ViewArray,
    actions: Array,
    encoder: int,
    inputs: Array,
    features: Array,
    output_indices: Array,
) -> None:
    """Encode one view, and the actions in its row of `actions`, which is `[views, slots]`.

    It fills a row of `inputs` (`[views]` of zeroed INPUTS records), of `features` (`[views, slots]`
    of zeroed FEATURES records) and of `output_indices` (`[views, slots]`).
    """
    view = view_records[row]
    encode_view(encoder, view, inputs[row])
    for slot in range(actions.shape[1]):
        action = int(np.int64(actions[row, slot]))
        if action == NONE:
            output_indices[row, slot] = VALUE
        else:
            output_indices[row, slot] = output_index(encoder, view, action)
            encode_action(view, action, features[row, slot])


@jitable
def sample_row(
    row: int,
    view_records: ViewArray,
    actions: Array,
    scores: Array,
    points: Array,
    temperature: float,
    chosen: Array,
) -> None:
    """Sample `chosen[row]` from a row that `list_actions` filled, given its estimates."""
    count = filled_slots(actions[row])
    slot = sample_slot(scores[row], points[row], count, temperature, view_records[row].seed)
    chosen[row] = actions[row, slot]


@inlined
def filled_slots(actions: Array) -> int:
    """Count the actions in a row that `list_actions` filled."""
    count = 0
    while count < MAX_LEGAL and actions[count] != NONE:
        count += 1
    return count
