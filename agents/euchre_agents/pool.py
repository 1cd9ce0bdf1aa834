"""Pools of agents, such as an opponent pool. Each episode samples one member by weight."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from euchre_agents.specs import AgentLike
from euchre_env._support.jit import jitable
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError

MAX_MEMBERS = 256

Pool = AgentLike | Sequence[AgentLike] | Mapping[AgentLike, float]
"""One agent, a list of equally likely agents, or a dict from agents to their weights."""


def pool_members(pool: Pool) -> tuple[list[AgentLike], Array]:
    """Return the members with a weight above zero, and their cumulative probabilities."""
    members = []
    weights = []
    for member, weight in _weighted_members(pool):
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise EuchreError(f"the weight of {member} must be a number from 0 up, not {weight!r}")
        if weight:
            members.append(member)
            weights.append(float(weight))
    if not 1 <= len(members) <= MAX_MEMBERS:
        raise EuchreError(f"a pool needs 1 to {MAX_MEMBERS} agents with weight, not {len(members)}")
    cumulative_weights = np.cumsum(weights)
    return members, cumulative_weights / cumulative_weights[-1]


def _weighted_members(pool: Pool) -> list[tuple[Any, Any]]:
    if isinstance(pool, Mapping):
        return list(pool.items())
    if isinstance(pool, list | tuple):
        return [(member, 1.0) for member in pool]
    return [(pool, 1.0)]


@jitable
def sample_member(cdf: Array, uniform_number: float) -> int:
    """Sample an index by inverse transform, from cumulative probabilities that end in 1."""
    member = 0
    while cdf[member] < uniform_number:
        member += 1
    return member
