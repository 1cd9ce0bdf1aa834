"""What a network is shown, and which of its outputs stands for which action.

An encoder never changes once networks are trained on it. Other inputs are a new encoder.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from euchre_agents.network.encoders import history, ranked
from euchre_agents.network.encoders.action_features import (
    BID_SEGMENTS,
    CARD_SEGMENTS,
    describe_bid,
    describe_card,
)
from euchre_env import observation
from euchre_env._support.jit import inlined, jitable
from euchre_env.core.actions import ACTIONS
from euchre_env.core.cards import CARDS
from euchre_env.core.state import ViewRecord
from euchre_env.observation import RELATIVE_ACTIONS, Segment, layout_of

Inputs = Literal["ranked", "history", "observation"]
_RANKED, _HISTORY, _OBSERVATION = range(3)

# An output for each action, and then the position's value.
VALUE = ACTIONS
OUTPUTS = ACTIONS + 1


@dataclass(frozen=True)
class Encoder:
    """A layout of a network's inputs."""

    name: Inputs
    version: int
    number: int  # by which compiled code knows it
    segments: tuple[Segment, ...]

    @property
    def size(self) -> int:
        return layout_of(self.segments).itemsize


ENCODERS: dict[str, Encoder] = {
    encoder.name: encoder
    for encoder in (
        Encoder("ranked", 1, _RANKED, ranked.SEGMENTS),
        Encoder("history", 1, _HISTORY, ranked.SEGMENTS + history.SEGMENTS),
        Encoder("observation", 1, _OBSERVATION, observation.SEGMENTS),
    )
}


def _overlay(**parts: tuple[np.dtype[Any], int]) -> np.dtype[Any]:
    """A record of layouts at given offsets, whose field `vector` is all of their bytes."""
    size = max(layout.itemsize + offset for layout, offset in parts.values())
    parts["vector"] = np.dtype((np.int8, size)), 0
    return np.dtype((np.record, np.dtype(parts)))  # type: ignore[call-overload]


INPUTS = _overlay(
    ranked=(layout_of(ranked.SEGMENTS), 0),
    history=(layout_of(history.SEGMENTS), ENCODERS["ranked"].size),
    observation=(observation.OBSERVATION, 0),
    mask=(np.dtype((np.int8, ACTIONS)), observation.OBSERVATION_SIZE),
)
CARD_FEATURES = layout_of(CARD_SEGMENTS).itemsize
FEATURES = _overlay(
    card=(layout_of(CARD_SEGMENTS), 0), bid=(layout_of(BID_SEGMENTS), CARD_FEATURES)
)
FEATURE_SEGMENTS = CARD_SEGMENTS + BID_SEGMENTS


@jitable
def encode(encoder: int, view: ViewRecord, out: Any) -> None:
    """Fill a zeroed INPUTS record. The encoder's inputs are the start of its `vector`."""
    if encoder == _OBSERVATION:
        observation.encode(view, True, out.observation, out.mask)
        return
    ranking = ranked.ranking_of(view)
    ranked.encode(view, ranking, out.ranked)
    if encoder == _HISTORY:
        history.encode(view, ranking, out.history)


@jitable
def output_of(encoder: int, view: ViewRecord, action: int) -> int:
    """The output that stands for a legal action."""
    if encoder == _OBSERVATION:
        return int(np.int64(RELATIVE_ACTIONS[observation.anchor_suit(view, True), action]))
    return ranked.output_of(ranked.ranking_of(view), action)


@inlined
def describe(view: ViewRecord, action: int, out: Any) -> None:
    """Fill a zeroed FEATURES record."""
    if action < CARDS:
        describe_card(view, action, out.card)
    else:
        describe_bid(view, action, out.bid)
