"""The architecture that a checkpoint records, and the sizes of the layers that follow from it.

An `mlp` is one multilayer perceptron with an output for each action. A `scorer` has two towers,
one for cards and one for bids. In each, a trunk encodes the position, and a small perceptron that
all actions share, the scorer, rates an action from its features and the trunk's context vector.

Stored weights depend on every name and size here.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from euchre_agents.network.encoders.catalogue import (
    BID_FEATURES,
    CARD_FEATURES,
    ENCODERS,
    OUTPUTS,
    Encoder,
    Inputs,
)

SCORER = "scorer"
MLP = "mlp"
BUILT_IN = (SCORER, MLP)
MAX_WIDTH = 8192
MAX_DEPTH = 32

# Matrix products run fastest in multiples of eight, so both heads below have unused outputs.
# The trunk's head gives a base score for each action, the position's value, and then the context.
CONTEXT_START = 40
# The scorer's head gives a term that is added to the base score, and the action's value in points.
SCORER_OUTPUTS = 8
SCORE, POINTS = range(2)

_MIN_SCORER_WIDTH = 64
_MIN_BID_WIDTH = 96
_BID_DEPTH = 2

Layers = dict[str, tuple[int, int]]
"""The numbers of inputs and outputs of linear layers, in order, by name in the state dict."""


class TowerShape(NamedTuple):
    """The layers that handle one kind of decision: bids, or cards."""

    trunk: Layers
    scorer: Layers  # The first layer embeds an action's features. An `mlp` has no scorer.
    first_feature: int  # The features that the scorer reads start here.


@dataclass(frozen=True)
class Architecture:
    """All that defines a network apart from its weights."""

    network: str  # One of BUILT_IN, or a user's code as PATH.py:NAME or MODULE:NAME.
    inputs: Inputs
    width: int  # The number of units in each hidden layer of a built-in network's trunk.
    depth: int  # The number of those layers.
    candidates: bool  # Whether it chooses among the candidates, or among all legal actions.
    # Whether a card's points are an output of their own. If not, they are its score, as for bids.
    separate_scores: bool = True

    @property
    def encoder(self) -> Encoder:
        return ENCODERS[self.inputs]

    def tower(self, bidding: bool) -> TowerShape:
        """A built-in network's layers for bids or for cards. An `mlp` uses the same for both."""
        if self.network == MLP:
            trunk = _perceptron_layers("", self.encoder.size, self.width, self.depth, OUTPUTS)
            return TowerShape(trunk, scorer={}, first_feature=0)

        if bidding:
            name = "bids"
            features = range(CARD_FEATURES, CARD_FEATURES + BID_FEATURES)
            width = min(self.width, max(_MIN_BID_WIDTH, self.width // 3))
            depth = _BID_DEPTH
            scorer_width = min(self.width, _MIN_SCORER_WIDTH)
        else:
            name = "cards"
            features = range(CARD_FEATURES)
            width = self.width
            depth = self.depth
            scorer_width = min(self.width, max(_MIN_SCORER_WIDTH, self.width // 4))

        head_width = CONTEXT_START + scorer_width
        trunk = _perceptron_layers(f"{name}.trunk.", self.encoder.size, width, depth, head_width)
        scorer = {f"{name}.embedding": (len(features), scorer_width)}
        scorer |= _perceptron_layers(
            f"{name}.scorer.", scorer_width, width=scorer_width, depth=1, outputs=SCORER_OUTPUTS
        )
        return TowerShape(trunk, scorer, features.start)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each tensor in a built-in network's state dict."""
        shapes: dict[str, tuple[int, ...]] = {}
        for tower in (self.tower(bidding=False), self.tower(bidding=True)):
            for name, (inputs, outputs) in (tower.trunk | tower.scorer).items():
                shapes[f"{name}.weight"] = (outputs, inputs)
                shapes[f"{name}.bias"] = (outputs,)
        return shapes


def _perceptron_layers(prefix: str, inputs: int, width: int, depth: int, outputs: int) -> Layers:
    """The layers are numbered as in a torch `Sequential`, where the ReLUs take the odd numbers."""
    hidden_widths = [width] * depth
    sizes = pairwise([inputs, *hidden_widths, outputs])
    return {f"{prefix}{2 * index}": size for index, size in enumerate(sizes)}
