"""Giving agents their seats at a table, so that no process or memory sees two seats' cards."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.rollout.lineup import AGENT_INDEX
from euchre_agents.rollout.memory import SeatWithMemory
from euchre_env.core.state import Array


class Seating(NamedTuple):
    """Who sits where, in the form that a `Lineup` takes."""

    agents: list[Agent | None]  # Each appears once, so that all its views go into one batch.
    agent_indices: Array  # `[seats]`: each seat's index into `agents`


@contextmanager
def seat_agents(players: Sequence[Agent | None]) -> Iterator[Seating]:
    """Seat one table's `players`, which are given by seat. None is a seat that the caller plays.

    An agent that runs in a process gets a process for each of its seats, until the context ends.
    An agent with memory gets a `SeatWithMemory` for each.
    """
    with ExitStack() as stack:
        agents: list[Agent | None] = []
        index_by_identity: dict[int, int] = {}
        indices = []
        for player in players:
            agent = None if player is None else stack.enter_context(player.for_one_seat())
            if agent is not None and agent.has_memory:
                agent = SeatWithMemory(agent)
            if id(agent) not in index_by_identity:
                index_by_identity[id(agent)] = len(agents)
                agents.append(agent)
            indices.append(index_by_identity[id(agent)])
        yield Seating(agents, np.array(indices, AGENT_INDEX))
