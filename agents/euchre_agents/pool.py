"""A weighted pool of agents, of which one is drawn for each episode."""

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
"""One agent, a list of equally likely ones, or a dict of their weights."""


def pool_members(pool: Pool) -> tuple[list[AgentLike], Array]:
    """Those that can be drawn, and the running sum of their shares."""
    if isinstance(pool, Mapping):
        weighted = list(pool.items())
    else:
        listed: list[Any] = list(pool) if isinstance(pool, list | tuple) else [pool]
        weighted = [(member, 1.0) for member in listed]
    for member, weight in weighted:
        if not isinstance(weight, Real) or not 0 <= weight < math.inf:
            raise EuchreError(f"the weight of {member} must be a number from 0 up, not {weight!r}")
    weighted = [(member, weight) for member, weight in weighted if weight]
    if not 1 <= len(weighted) <= MAX_MEMBERS:
        raise EuchreError(
            f"a pool needs 1 to {MAX_MEMBERS} agents with weight, not {len(weighted)}"
        )
    sums = np.cumsum([float(weight) for _, weight in weighted])
    return [member for member, _ in weighted], sums / sums[-1]


@jitable
def sample_member(running_shares: Array, uniform_number: float) -> int:
    member = 0
    while running_shares[member] < uniform_number:
        member += 1
    return member
