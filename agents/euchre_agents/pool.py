"""Pools of agents, such as an opponent pool. Each episode samples one member by weight."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.jit import jitable
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError

MAX_MEMBERS = 256

Pool = AgentLike | Sequence[AgentLike] | Mapping[AgentLike, float]
"""One agent, a list of equally likely agents, or a dict from agents to their weights.

A pool holds at most 256 agents.
"""


class LoadedPool:
    """A pool of agents that have been made. It has a name and a fingerprint, as an agent has."""

    def __init__(self, members: Sequence[Agent], cdf: Array) -> None:
        self.members = members
        self.cdf = cdf  # [members]: cumulative probabilities
        probabilities = np.diff(cdf, prepend=0).tolist()
        shares = zip(members, probabilities, strict=True)
        self.name = " or ".join(f"{member.name} ({share:.0%})" for member, share in shares)
        self.declares_fingerprint = any(member.declares_fingerprint for member in members)
        self.fingerprint = None
        fingerprints = [member.fingerprint for member in members]
        if all(fingerprints):
            identity = repr((fingerprints, probabilities))
            self.fingerprint = hashlib.sha256(identity.encode()).hexdigest()


Player = Agent | LoadedPool


def members_of(player: Player) -> Sequence[Agent]:
    return player.members if isinstance(player, LoadedPool) else [player]


@contextmanager
def open_players(*pools: Pool, timeout: float) -> Iterator[list[Player]]:
    """`open_agents` for pools. A pool of one gives its agent, and equal pools give one object."""
    listed = list(map(pool_members, pools))
    specs = [spec for members, _ in listed for spec in members]
    with open_agents(*specs, timeout=timeout) as agents:
        remaining = iter(agents)
        distinct: dict[object, Player] = {}
        players = []
        for member_specs, cdf in listed:
            members = [next(remaining) for _ in member_specs]
            player = members[0] if len(members) == 1 else LoadedPool(members, cdf)
            players.append(distinct.setdefault((*map(id, members), *cdf), player))
        yield players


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
