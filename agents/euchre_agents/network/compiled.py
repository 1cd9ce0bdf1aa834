"""The built-in networks' forward pass, one view at a time and without torch."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from euchre_agents.candidates import allowed_actions, is_bidding
from euchre_agents.network.architecture import (
    CONTEXT,
    MLP,
    POINTS,
    SCORE,
    Architecture,
    Layers,
    TowerShape,
)
from euchre_agents.network.encoders.catalogue import (
    FEATURES,
    INPUTS,
    VALUE,
    describe,
    encode,
    output_of,
)
from euchre_agents.network.sparse import (
    ROOM,
    Active,
    apply_layer,
    list_active,
    padded,
    rectified_dot,
)
from euchre_env._support.bits import lowest, without_lowest
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.state import Array, Int64, ViewRecord, record_dtype


class Tower:
    """The layers that judge one kind of decision. Offsets count in the array of all weights."""

    trunk: Int64
    scorer: Int64
    depth: int
    width: int  # padded, as are the other widths
    head_width: int
    scorer_width: int  # 0 where there is no scorer
    first_feature: int
    features: int


class NetworkRecord:
    start: Int64  # of its weights, among those of other networks
    bids: Tower
    cards: Tower
    encoder: int
    inputs: int
    candidates: bool


class Workspace:
    units: Annotated[Array, (np.float32, ROOM)]  # the trunk's; in the end its head's
    scorer_units: Annotated[Array, (np.float32, ROOM)]
    active: Active
    inputs: Annotated[Any, INPUTS]
    features: Annotated[Any, FEATURES]


NETWORK, WORKSPACE = record_dtype(NetworkRecord), record_dtype(Workspace)


def pack(architecture: Architecture, tensors: Mapping[str, Array]) -> tuple[Array, Array]:
    """A one-element NETWORK array and the weights, from a state dict of the torch module."""
    record, parts = np.zeros(1, NETWORK), list[Array]()
    network, encoder = record[0], architecture.encoder
    network.encoder, network.inputs = encoder.number, encoder.size
    network.candidates = architecture.candidates

    def add(layers: Layers, last_by_output: bool = False) -> int:
        """Each layer is its bias, and then a row of weights for each of its inputs."""
        start = sum(map(len, parts))
        for index, (name, (inputs, outputs)) in enumerate(layers.items()):
            rows = np.zeros(
                (1 + (padded(inputs) if index else inputs), padded(outputs)), np.float32
            )
            rows[0, :outputs] = tensors[f"{name}.bias"]
            rows[1 : 1 + inputs, :outputs] = tensors[f"{name}.weight"].T
            parts.append((rows.T if last_by_output and index == len(layers) - 1 else rows).ravel())
        return start

    def lay_out(tower: Any, shape: TowerShape) -> None:
        widths = [padded(outputs) for _, outputs in shape.trunk.values()]
        tower.trunk, tower.scorer = add(shape.trunk), add(shape.scorer, last_by_output=True)
        tower.depth, tower.width, tower.head_width = len(widths) - 1, widths[0], widths[-1]
        features, scorer_width = next(iter(shape.scorer.values()), (0, 0))
        tower.first_feature, tower.features = shape.first_feature, features
        tower.scorer_width = padded(scorer_width)

    lay_out(network.cards, architecture.tower(bidding=False))
    if architecture.network == MLP:
        record["bids"] = record["cards"]
    else:
        lay_out(network.bids, architecture.tower(bidding=True))
    return record, np.concatenate(parts)


@jitable
def best_action(network: NetworkRecord, weights: Array, view: ViewRecord, work: Workspace) -> int:
    options = allowed_actions(view, network.candidates)
    best, highest = lowest(options), -np.inf
    if without_lowest(options):
        run_trunk(network, weights, view, work)
        while options:
            score, _ = judge_action(network, weights, view, lowest(options), work)
            if score > highest:
                best, highest = lowest(options), score
            options = without_lowest(options)
    return best


@jitable
def run_trunk(network: NetworkRecord, weights: Array, view: ViewRecord, work: Workspace) -> float:
    """The view's value. It leaves in `work` what `judge_action` needs."""
    tower = network.bids if is_bidding(view) else network.cards
    _clear(work.inputs.vector)
    encode(network.encoder, view, work.inputs)
    list_active(work.inputs.vector, 0, network.inputs, False, work.active)
    start, inputs = network.start + tower.trunk, network.inputs
    for _ in range(tower.depth):
        apply_layer(weights, start, tower.width, work.active, work.units)
        list_active(work.units, 0, tower.width, True, work.active)
        start, inputs = _next_layer(start, inputs, tower.width), tower.width
    apply_layer(weights, start, tower.head_width, work.active, work.units)
    return work.units[VALUE]  # type: ignore[no-any-return]


@jitable
def judge_action(
    network: NetworkRecord, weights: Array, view: ViewRecord, action: int, work: Workspace
) -> tuple[float, float]:
    """An action's score, by which it is chosen, and its action value in points."""
    tower = network.bids if is_bidding(view) else network.cards
    plain = work.units[output_of(network.encoder, view, action)]
    width, units = tower.scorer_width, work.scorer_units
    if not width:
        return plain, plain
    _clear(work.features.vector)
    describe(view, action, work.features)
    list_active(work.features.vector, tower.first_feature, tower.features, False, work.active)
    start = network.start + tower.scorer
    apply_layer(weights, start, width, work.active, units)
    for unit in range(width):
        units[unit] += work.units[np.uint64(CONTEXT + unit)]
    start = _next_layer(start, tower.features, width)
    list_active(units, 0, width, True, work.active)
    apply_layer(weights, start, width, work.active, units)
    start = _next_layer(start, width, width)
    score = plain + rectified_dot(weights, start + SCORE * (1 + width), width, units)
    if is_bidding(view):
        return score, score
    return score, rectified_dot(weights, start + POINTS * (1 + width), width, units)


@inlined
def _next_layer(start: int, inputs: int, outputs: int) -> int:
    return start + (1 + inputs) * outputs


@inlined
def _clear(vector: Array) -> None:
    for position in range(len(vector)):
        vector[position] = 0
