"""The pools of partners and opponents around a learner, which can be replaced at any time."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.pool import Pool, pool_members, sample_member
from euchre_agents.rollout.lineup import AGENT_INDEX, Lineup, same_seats
from euchre_agents.rollout.seating import seat_agents
from euchre_agents.specs import open_agents
from euchre_env._support.jit import jitable
from euchre_env.core.engine import left_of, partner_of
from euchre_env.core.rng import uniform
from euchre_env.core.state import Array

_LEARNER = 0  # its place in the lineup
_PARTNER_COIN, _OPPONENTS_COIN = -2, -3  # counters that no decision uses
_SEATS_FILLED = {"partner": 1, "opponents": 2}


class Draws(NamedTuple):
    """For each pool: the running sum of its shares, and `[members, seats filled]` of places."""

    partner_shares: Array
    partner_places: Array
    opponent_shares: Array
    opponent_places: Array


@dataclass(eq=False)
class _OpenPool:
    shares: Array
    places: Array
    owner: ExitStack = field(default_factory=ExitStack)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.shares, self.places)  # a copy does not own the agents


class Roster:
    """`seats` is `[tables, SEATS]`, for the `lineup`."""

    def __init__(self, tables: int, partner: Pool, opponents: Pool) -> None:
        self.seats = same_seats(_LEARNER, tables)
        self._agents: list[Agent | None] = [None]
        self._open: list[_OpenPool] = []
        self._current: dict[str, _OpenPool] = {}
        self.replace(partner, opponents)

    def replace(self, partner: Pool | None, opponents: Pool | None) -> None:
        """A pool that is replaced stays open until its last episode is over."""
        given = {"partner": partner, "opponents": opponents}
        with ExitStack() as on_failure:
            new = {}
            for role, pool in given.items():
                if pool is not None:
                    new[role] = self._seat(pool, _SEATS_FILLED[role])
                    on_failure.callback(self._release, new[role])
            on_failure.pop_all()
        self._current |= new
        for old in [pool for pool in self._open if pool not in self._current.values()]:
            if not np.isin(old.places, self.seats).any():
                self._release(old)
        allies, rivals = self._current["partner"], self._current["opponents"]
        self.draws = Draws(allies.shares, allies.places, rivals.shares, rivals.places)
        self.lineup = Lineup(self._agents)

    def name_at(self, place: int) -> str:
        agent = self._agents[place]
        return agent.name if agent else "learner"

    def close(self) -> None:
        for pool in self._open:
            pool.owner.close()

    def _seat(self, pool: Pool, seats: int) -> _OpenPool:
        members, shares = pool_members(pool)
        with ExitStack() as stack:
            agents = stack.enter_context(open_agents(*members))
            seating = stack.enter_context(seat_agents([a for a in agents for _ in range(seats)]))
            owner = stack.pop_all()
        places = np.array([self._add(agent) for agent in seating.agents], AGENT_INDEX)
        self._open.append(_OpenPool(shares, places[seating.places].reshape(-1, seats), owner))
        return self._open[-1]

    def _add(self, agent: Agent | None) -> int:
        if None not in self._agents[1:]:
            self._agents.append(None)
        place = self._agents.index(None, 1)
        self._agents[place] = agent
        return place

    def _release(self, pool: _OpenPool) -> None:
        self._open.remove(pool)
        for place in pool.places.flat:
            self._agents[place] = None
        pool.owner.close()


@jitable
def draw_players(draws: Draws, key: int, learner: int, seats: Array) -> None:
    ally = sample_member(draws.partner_shares, uniform(key, _PARTNER_COIN))
    rival = sample_member(draws.opponent_shares, uniform(key, _OPPONENTS_COIN))
    seats[learner], seats[partner_of(learner)] = _LEARNER, draws.partner_places[ally, 0]
    seats[left_of(learner)] = draws.opponent_places[rival, 0]
    seats[partner_of(left_of(learner))] = draws.opponent_places[rival, 1]
