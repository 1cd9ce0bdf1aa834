"""What is done for each view around a call of a torch module. A kernel takes its row first."""

import numpy as np

from euchre_agents.candidates import MAX_LEGAL, allowed_actions
from euchre_agents.network.encoders.catalogue import VALUE, describe, encode, output_of
from euchre_env._support.bits import lowest, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core.state import NONE, Array


@jitable
def list_options(row: int, views: Array, only_candidates: bool, actions: Array) -> None:
    """Fill a row of `[views, MAX_LEGAL]` with the view's candidates or legal actions, then NONE."""
    options = allowed_actions(views[row], only_candidates)
    for slot in range(MAX_LEGAL):
        actions[row, slot] = lowest(options) if options else NONE
        options = without_lowest(options)


@jitable
def encode_row(
    row: int, views: Array, actions: Array, encoder: int, inputs: Array, features: Array,
    outputs: Array,
) -> None:  # fmt: skip
    view = views[row]
    encode(encoder, view, inputs[row])
    for slot in range(actions.shape[1]):
        action = int(np.int64(actions[row, slot]))
        outputs[row, slot] = VALUE if action == NONE else output_of(encoder, view, action)
        if action != NONE:
            describe(view, action, features[row, slot])
