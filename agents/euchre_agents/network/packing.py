"""Converting a torch state dict into the flat array of weights that the compiled pass reads.

A layer is stored as a row of biases and then one row of weights for each input, so that an input
that is zero skips a whole row. The scorer's head is stored transposed, with one row for each
output. Widths are padded with zeros to suit the processor's vector instructions.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from euchre_agents.network.architecture import MLP, Architecture, Layers, TowerShape
from euchre_agents.network.compiled import NETWORK
from euchre_agents.network.sparse import padded
from euchre_env.core.state import Array


def pack(architecture: Architecture, tensors: Mapping[str, Array]) -> tuple[Array, Array]:
    """A built-in network as an array of one NETWORK record, and its weights as flat float32."""
    records = np.zeros(1, NETWORK)
    network = records[0]
    network.encoder = architecture.encoder.number
    network.input_count = architecture.encoder.size
    network.only_candidates = architecture.candidates
    network.separate_scores = architecture.separate_scores

    card_weights = _pack_tower(architecture.tower(bidding=False), tensors, 0, network.cards)
    if architecture.network == MLP:
        records["bids"] = records["cards"]
        return records, card_weights
    bid_shape = architecture.tower(bidding=True)
    bid_weights = _pack_tower(bid_shape, tensors, len(card_weights), network.bids)
    return records, np.concatenate([card_weights, bid_weights])


def _pack_tower(shape: TowerShape, tensors: Mapping[str, Array], start: int, out: Any) -> Array:
    """Return the tower's flat weights, and describe them in `out` as if they began at `start`."""
    trunk = _layer_matrices(shape.trunk, tensors)
    out.trunk_start = start
    out.depth = len(trunk) - 1
    out.width = trunk[0].shape[1]
    out.head_width = trunk[-1].shape[1]

    scorer = _layer_matrices(shape.scorer, tensors)
    out.scorer_start = start + sum(matrix.size for matrix in trunk)
    if scorer:
        embedding = scorer[0]
        out.first_feature = shape.first_feature
        out.feature_count = len(embedding) - 1
        out.scorer_width = embedding.shape[1]
        scorer[-1] = scorer[-1].T
    return np.concatenate([matrix.ravel() for matrix in trunk + scorer])


def _layer_matrices(layers: Layers, tensors: Mapping[str, Array]) -> list[Array]:
    """Each layer as a padded matrix `[1 + inputs, outputs]`, whose first row is the biases."""
    matrices = []
    for index, (name, (inputs, outputs)) in enumerate(layers.items()):
        # Every layer but the first reads the padded outputs of the layer before it.
        stored_inputs = inputs if index == 0 else padded(inputs)
        matrix = np.zeros((1 + stored_inputs, padded(outputs)), np.float32)
        matrix[0, :outputs] = tensors[f"{name}.bias"]
        matrix[1 : 1 + inputs, :outputs] = tensors[f"{name}.weight"].T
        matrices.append(matrix)
    return matrices
