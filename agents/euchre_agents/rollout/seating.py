"""Giving agents their seats at a table."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.rollout.lineup import AGENT_INDEX
from euchre_env.core.state import Array


class Seating(NamedTuple):
    agents: list[Agent | None]  # for a `Lineup`: each once, so that it is asked in one batch
    places: Array  # by seat: an index into `agents`


@contextmanager
def seat_agents(players: Sequence[Agent | None]) -> Iterator[Seating]:
    """One table's players, by seat. No process serves two seats, here or at another table."""
    with ExitStack() as stack:
        sitting = [p if p is None else stack.enter_context(p.for_one_seat()) for p in players]
        agents = {id(agent): agent for agent in sitting}
        places = [list(agents).index(id(agent)) for agent in sitting]
        yield Seating(list(agents.values()), np.array(places, AGENT_INDEX))
