"""The shape of a network: what a checkpoint records, and the layers that follow from it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from euchre_agents.network.encoders.catalogue import (
    CARD_FEATURES,
    ENCODERS,
    FEATURES,
    OUTPUTS,
    Encoder,
    Inputs,
)

SCORER, MLP = BUILT_IN = ("scorer", "mlp")
MAX_WIDTH, MAX_DEPTH = 8192, 32
SCORE, POINTS = range(2)  # what the scorer gives for an action

# Matrix products run fastest in multiples of eight, so both of these leave some outputs unused.
SCORER_OUTPUTS = 8
CONTEXT = 40  # where the trunk's outputs for the scorer start, after the actions' and the value

_LEAST_BID_WIDTH, _LEAST_SCORER_WIDTH, _BID_DEPTH = 96, 64, 2

Layers = dict[str, tuple[int, int]]  # by name in the state dict: inputs and outputs


class TowerShape(NamedTuple):
    """The layers that judge one kind of decision."""

    trunk: Layers
    scorer: Layers  # the first one embeds an action's features; `mlp` has none
    first_feature: int


@dataclass(frozen=True)
class Architecture:
    """`network` is a built-in one, or MODULE:NAME of a user's `NAME(inputs, outputs)`."""

    network: str
    inputs: Inputs
    width: int
    depth: int
    candidates: bool  # whether it chooses among the candidates, or among all legal actions

    @property
    def encoder(self) -> Encoder:
        return ENCODERS[self.inputs]

    def tower(self, bidding: bool) -> TowerShape:
        """Of a built-in network. Stored weights depend on these sizes."""
        inputs, width, depth = self.encoder.size, self.width, self.depth
        if self.network == MLP:
            return TowerShape(_layers("", inputs, *[width] * depth, OUTPUTS), {}, 0)
        name, features = "cards", range(CARD_FEATURES)
        scorer = min(width, max(_LEAST_SCORER_WIDTH, width // 4))
        if bidding:
            name, features = "bids", range(CARD_FEATURES, FEATURES.itemsize)
            width, depth = min(width, max(_LEAST_BID_WIDTH, width // 3)), _BID_DEPTH
            scorer = min(scorer, _LEAST_SCORER_WIDTH)
        return TowerShape(
            _layers(f"{name}.trunk.", inputs, *[width] * depth, CONTEXT + scorer),
            {f"{name}.embedding": (len(features), scorer)}
            | _layers(f"{name}.scorer.", scorer, scorer, SCORER_OUTPUTS),
            features.start,
        )

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of a built-in network's tensors, by name."""
        shapes: dict[str, tuple[int, ...]] = {}
        for tower in map(self.tower, (False, True)):
            for name, (inputs, outputs) in (tower.trunk | tower.scorer).items():
                shapes |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
        return shapes


def _layers(prefix: str, *sizes: int) -> Layers:
    """Numbered as in a torch `Sequential`, where a ReLU stands between each two."""
    return {f"{prefix}{2 * index}": pair for index, pair in enumerate(pairwise(sizes))}
