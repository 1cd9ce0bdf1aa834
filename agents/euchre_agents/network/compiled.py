"""The built-in networks' forward pass, compiled by Numba for one view at a time.

It computes what the torch modules in `models` compute, but it can run inside the compiled game
loop, and it skips the units that are zero (see `sparse`). `packing` lays out its weights.
"""

from typing import Annotated, Any

import numpy as np

from euchre_agents.candidates import MAX_LEGAL, allowed_actions, is_bidding
from euchre_agents.network.architecture import CONTEXT_START, POINTS, SCORE
from euchre_agents.network.encoders.catalogue import (
    FEATURES,
    INPUTS,
    VALUE,
    encode_action,
    encode_view,
    output_index,
)
from euchre_agents.network.policy import greedy_slot, sample_slot
from euchre_agents.network.sparse import (
    MAX_UNITS,
    ActiveUnits,
    apply_layer,
    list_active,
    rectified_dot,
)
from euchre_env._support.bits import lowest, nth, size, without_lowest
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.state import Array, Int64, ViewRecord, record_dtype


class TowerRecord:
    """Where the layers for one kind of decision lie, and their sizes. All widths are padded."""

    trunk_start: Int64  # Both offsets count from the network's `start`.
    scorer_start: Int64
    depth: int  # The number of hidden layers in the trunk.
    width: int  # The width of each of them.
    head_width: int  # The width of the trunk's last layer.
    scorer_width: int  # An `mlp` has no scorer, and 0 here.
    first_feature: int
    feature_count: int


class NetworkRecord:
    """A built-in network, apart from its weights."""

    start: Int64  # Its weights start here, in an array that may hold those of other networks too.
    temperature: Annotated[float, np.float64]  # It is in points, and 0 for greedy play.
    bids: TowerRecord
    cards: TowerRecord
    encoder: int  # The `Encoder.number` of its inputs.
    input_count: int
    only_candidates: bool
    separate_scores: bool


class Workspace:
    """Scratch memory for one forward pass, so that the pass allocates nothing."""

    trunk_units: Annotated[Array, (np.float32, MAX_UNITS)]  # Each layer overwrites the last one's.
    scorer_units: Annotated[Array, (np.float32, MAX_UNITS)]
    active: ActiveUnits
    inputs: Annotated[Any, INPUTS]
    features: Annotated[Any, FEATURES]
    scores: Annotated[Array, (np.float32, MAX_LEGAL)]  # These two have a slot for each action.
    points: Annotated[Array, (np.float32, MAX_LEGAL)]


NETWORK = record_dtype(NetworkRecord)
WORKSPACE = record_dtype(Workspace)


@jitable
def choose_action(network: NetworkRecord, weights: Array, view: ViewRecord, work: Workspace) -> int:
    """The greedy or sampled action. If only one is allowed, the network is not run."""
    allowed = allowed_actions(view, network.only_candidates)
    if not without_lowest(allowed):
        return lowest(allowed)

    run_trunk(network, weights, view, work)
    count = size(allowed)
    remaining = allowed
    for slot in range(count):
        estimate = estimate_action(network, weights, view, lowest(remaining), work)
        work.scores[slot], work.points[slot] = estimate
        remaining = without_lowest(remaining)
    if network.temperature:
        chosen = sample_slot(work.scores, work.points, count, network.temperature, view.seed)
    else:
        chosen = greedy_slot(work.scores, count)
    return nth(allowed, chosen)


@jitable
def run_trunk(network: NetworkRecord, weights: Array, view: ViewRecord, work: Workspace) -> float:
    """Return the view's value, and leave the trunk's outputs in `work` for `estimate_action`."""
    tower = network.bids if is_bidding(view) else network.cards
    _clear(work.inputs.vector)
    encode_view(network.encoder, view, work.inputs)
    list_active(work.inputs.vector, 0, network.input_count, False, work.active)

    start = network.start + tower.trunk_start
    input_count = network.input_count
    for _ in range(tower.depth):
        apply_layer(weights, start, tower.width, work.active, work.trunk_units)
        list_active(work.trunk_units, 0, tower.width, True, work.active)
        start = _next_layer_start(start, input_count, tower.width)
        input_count = tower.width
    apply_layer(weights, start, tower.head_width, work.active, work.trunk_units)
    return work.trunk_units[VALUE]  # type: ignore[no-any-return]


@jitable
def estimate_action(
    network: NetworkRecord, weights: Array, view: ViewRecord, action: int, work: Workspace
) -> tuple[float, float]:
    """A legal action's score and its value in points. `run_trunk` must have run on this view."""
    tower = network.bids if is_bidding(view) else network.cards
    base_score = work.trunk_units[output_index(network.encoder, view, action)]
    width = tower.scorer_width
    units = work.scorer_units
    if not width:
        return base_score, base_score

    # The scorer's input is the embedding of the action's features plus the trunk's context.
    _clear(work.features.vector)
    encode_action(view, action, work.features)
    list_active(work.features.vector, tower.first_feature, tower.feature_count, False, work.active)
    embedding_start = network.start + tower.scorer_start
    apply_layer(weights, embedding_start, width, work.active, units)
    for unit in range(width):
        units[unit] += work.trunk_units[np.uint64(CONTEXT_START + unit)]

    hidden_start = _next_layer_start(embedding_start, tower.feature_count, width)
    list_active(units, 0, width, True, work.active)
    apply_layer(weights, hidden_start, width, work.active, units)

    # The head has one row for each output, so that only those that are needed are computed.
    head_start = _next_layer_start(hidden_start, width, width)
    row_length = 1 + width
    score = base_score + rectified_dot(weights, head_start + SCORE * row_length, width, units)
    if is_bidding(view) or not network.separate_scores:
        return score, score
    return score, rectified_dot(weights, head_start + POINTS * row_length, width, units)


@inlined
def _next_layer_start(start: int, inputs: int, outputs: int) -> int:
    """A layer takes up one row of biases, and one row of weights for each input."""
    return start + (1 + inputs) * outputs


@inlined
def _clear(vector: Array) -> None:
    for position in range(len(vector)):
        vector[position] = 0
