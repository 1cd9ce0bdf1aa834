"""The list of encoders, and the functions through which compiled code calls any of them.

An action's features describe what it would do, and are the same under every encoder. A card uses
the first 64 of the 96 entries, and a bid the last 32. A count is a thermometer code. An unseen card
is one that another seat may hold.

A bid's features describe the hand with the bid's suit as trump. If the bidder would pick up the
upcard, they describe the hand with that card and without its weakest one.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from euchre_agents.network.encoders import history, ranked
from euchre_agents.network.encoders.bid_features import BID_SEGMENTS, encode_bid
from euchre_agents.network.encoders.canonical import canonical_action, canonical_order
from euchre_agents.network.encoders.card_features import CARD_SEGMENTS, encode_card
from euchre_env import observation
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.actions import ACTIONS
from euchre_env.core.cards import CARDS
from euchre_env.core.state import ViewRecord
from euchre_env.observation import RELATIVE_ACTIONS, Segment, layout_of

Inputs = Literal["ranked", "history", "observation"]
_RANKED, _HISTORY, _OBSERVATION = range(3)

# A network has an output for each action, and then one for the position's value.
VALUE = ACTIONS
OUTPUTS = ACTIONS + 1


@dataclass(frozen=True)
class Encoder:
    """One layout of a network's inputs."""

    name: Inputs
    version: int
    number: int  # Compiled code identifies the encoder by this number.
    segments: tuple[Segment, ...]

    @property
    def size(self) -> int:
        """The number of inputs."""
        return layout_of(self.segments).itemsize


ENCODERS: dict[str, Encoder] = {
    encoder.name: encoder
    for encoder in (
        Encoder("ranked", 1, _RANKED, ranked.SEGMENTS),
        Encoder("history", 1, _HISTORY, ranked.SEGMENTS + history.SEGMENTS),
        Encoder("observation", 1, _OBSERVATION, observation.SEGMENTS),
    )
}


def _union(**fields: tuple[np.dtype[Any], int]) -> np.dtype[Any]:
    """A record type whose fields, each given as a type and a byte offset, may overlap.

    An extra field, `vector`, covers all of the record's bytes as int8.
    """
    size = max(layout.itemsize + offset for layout, offset in fields.values())
    fields["vector"] = (np.dtype((np.int8, size)), 0)
    return np.dtype((np.record, np.dtype(fields)))  # type: ignore[call-overload]


# One record type has room for any encoder's inputs, so one compiled function serves all encoders.
INPUTS = _union(
    ranked=(layout_of(ranked.SEGMENTS), 0),
    history=(layout_of(history.SEGMENTS), ENCODERS["ranked"].size),
    observation=(observation.OBSERVATION, 0),
    # The observation's encoder also writes an action mask, which no network reads.
    mask=(np.dtype((np.int8, ACTIONS)), observation.OBSERVATION_SIZE),
)

CARD_FEATURES = layout_of(CARD_SEGMENTS).itemsize
BID_FEATURES = layout_of(BID_SEGMENTS).itemsize
FEATURES = _union(
    card=(layout_of(CARD_SEGMENTS), 0),
    bid=(layout_of(BID_SEGMENTS), CARD_FEATURES),
)
FEATURE_SEGMENTS = CARD_SEGMENTS + BID_SEGMENTS


@jitable
def encode_view(encoder: int, view: ViewRecord, out: Any) -> None:
    """Fill a zeroed INPUTS record. The network's inputs are then `out.vector[: Encoder.size]`."""
    if encoder == _OBSERVATION:
        observation.encode(view, True, out.observation, out.mask)
        return
    order = canonical_order(view)
    ranked.encode(view, order, out.ranked)
    if encoder == _HISTORY:
        history.encode(view, order, out.history)


@jitable
def output_index(encoder: int, view: ViewRecord, action: int) -> int:
    """The index of the network's output that stands for a legal action."""
    if encoder == _OBSERVATION:
        anchor = observation.anchor_suit(view, True)
        return int(np.int64(RELATIVE_ACTIONS[anchor, action]))
    return canonical_action(canonical_order(view), action)


@inlined
def encode_action(view: ViewRecord, action: int, out: Any) -> None:
    """Fill a zeroed FEATURES record with the features of a legal action."""
    if action < CARDS:
        encode_card(view, action, out.card)
    else:
        encode_bid(view, action, out.bid)
