"""Seats a partner and two opponents around the learner, sampled from pools that can be replaced."""

from contextlib import ExitStack
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.pool import Pool, pool_members, sample_member
from euchre_agents.rollout.lineup import AGENT_INDEX, Lineup, same_seats
from euchre_agents.rollout.memory import SeatWithMemory
from euchre_agents.rollout.seating import seat_agents
from euchre_agents.specs import makes_new_agent, open_agents
from euchre_env._support.jit import jitable
from euchre_env.core.engine import left_of, partner_of
from euchre_env.core.rng import uniform
from euchre_env.core.state import Array

_LEARNER = 0  # The learner comes first in the lineup.
_SEATS_OF_ROLE = {"partner": 1, "opponents": 2}

# These counters pick random numbers from a table's policy key. Decisions use none below zero.
_PARTNER_COUNTER = -2
_OPPONENTS_COUNTER = -3


class PoolArrays(NamedTuple):
    """The current pools, in the form that compiled code samples from."""

    partner_cdf: Array  # [members]: cumulative probabilities
    partner_indices: Array  # [members, 1]: indices into the lineup
    opponent_cdf: Array  # [members]
    opponent_indices: Array  # [members, 2]: one for each opponent's seat


class _SeatedPool:
    """A pool's agents, each ready to play in `seat_count` seats of a table.

    `agents` maps indices in the lineup to the seated agents, and avoids the indices in `taken`.
    `indices` holds the same indices as `[members, seat_count]`.
    """

    def __init__(self, pool: Pool, seat_count: int, taken: set[int]) -> None:
        specs, self.cdf = pool_members(pool)
        with ExitStack() as stack:
            members = stack.enter_context(open_agents(*specs))
            member_of_each_seat = [member for member in members for _ in range(seat_count)]
            seating = stack.enter_context(seat_agents(member_of_each_seat))
            self._resources = stack.pop_all()
        owned = {
            id(member): member  # Equal specs share one agent.
            for spec, member in zip(specs, members, strict=True)
            if makes_new_agent(spec)
        }
        shared = set(map(id, members))
        seated_copies = [agent for agent in seating.agents if agent and id(agent) not in shared]
        self._owned = [*owned.values(), *seated_copies]
        free_indices = (index for index in count() if index not in taken)
        indices = list(islice(free_indices, len(seating.agents)))
        self.agents = dict(zip(indices, seating.agents, strict=True))
        index_of_each_seat = np.array(indices, AGENT_INDEX)[seating.agent_indices]
        self.indices = index_of_each_seat.reshape(-1, seat_count)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_resources": None}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        """A copy closes its own agents, which start processes of their own."""
        vars(self).update(attributes)
        self._resources = ExitStack()
        for agent in self._owned:
            self._resources.callback(agent.close)

    def close(self) -> None:
        self._resources.close()


class _StandIn(NamedTuple):
    """An agent with memory that is asked for the learner's moves."""

    given: object  # what the caller passes
    pool: _SeatedPool
    seat: SeatWithMemory


class PoolSeating:
    """Who sits where: `seats` is `[tables, SEATS]` of indices into `lineup`."""

    def __init__(self, tables: int, partner: Pool, opponents: Pool) -> None:
        self.seats = same_seats(_LEARNER, tables)
        self._open_pools: list[_SeatedPool] = []
        self._current_pools: dict[str, _SeatedPool] = {}
        self._stand_ins: list[_StandIn] = []
        self.replace(partner, opponents)

    def replace(self, partner: Pool | None, opponents: Pool | None) -> None:
        """Sample from these pools from now on. If either fails to open, nothing changes."""
        new_pools = {}
        with ExitStack() as on_failure:
            for role, pool in (("partner", partner), ("opponents", opponents)):
                if pool is not None:
                    new_pools[role] = self._open(pool, _SEATS_OF_ROLE[role])
                    on_failure.callback(self._close, new_pools[role])
            on_failure.pop_all()
        self._current_pools |= new_pools
        self._close_unused_pools()
        partner_pool = self._current_pools["partner"]
        opponent_pool = self._current_pools["opponents"]
        self.pool_arrays = PoolArrays(
            partner_pool.cdf, partner_pool.indices, opponent_pool.cdf, opponent_pool.indices
        )
        self.lineup = self._make_lineup()

    def start_games(self, where: Array, first_table: int) -> None:
        """As `Lineup.start_games`, for the learner's stand-ins too."""
        self.lineup.start_games(where, first_table)
        for stand_in in self._stand_ins:
            stand_in.seat.start_games((first_table + np.flatnonzero(where)).tolist())

    def in_learners_seat(self, agent: Any) -> SeatWithMemory:
        """Return an agent with memory as it plays the learner's seat, and seat it if need be."""
        for stand_in in self._stand_ins:
            if stand_in.given is agent:
                return stand_in.seat
        pool = _SeatedPool(agent, seat_count=1, taken=set())
        (seat,) = pool.agents.values()
        assert isinstance(seat, SeatWithMemory)
        self._stand_ins.append(_StandIn(agent, pool, seat))
        return seat

    def name_of(self, index: int) -> str:
        """Name the agent at an index of the lineup."""
        agent = self.lineup.agents[index]
        return agent.name if agent else "learner"

    def close(self) -> None:
        for pool in self._open_pools:
            pool.close()
        for stand_in in self._stand_ins:
            stand_in.pool.close()

    def _agents_by_index(self) -> dict[int, Agent | None]:
        agents: dict[int, Agent | None] = {_LEARNER: None}
        for pool in self._open_pools:
            agents |= pool.agents
        return agents

    def _make_lineup(self) -> Lineup:
        """Closed pools leave gaps, because the episodes in progress hold the others' indices."""
        agents = self._agents_by_index()
        return Lineup([agents.get(index) for index in range(max(agents) + 1)])

    def _open(self, pool: Pool, seat_count: int) -> _SeatedPool:
        seated = _SeatedPool(pool, seat_count, taken=set(self._agents_by_index()))
        self._open_pools.append(seated)
        return seated

    def _close(self, pool: _SeatedPool) -> None:
        self._open_pools.remove(pool)
        pool.close()

    def _close_unused_pools(self) -> None:
        """A replaced pool stays open while one of its agents still sits at a table."""
        for pool in list(self._open_pools):
            is_current = pool in self._current_pools.values()
            if not is_current and not np.isin(pool.indices, self.seats).any():
                self._close(pool)


@jitable
def sample_players(pools: PoolArrays, key: int, learner_seat: int, seats: Array) -> None:
    """Fill one table's `seats` with the learner, a partner, and one agent for both opponents."""
    partner = sample_member(pools.partner_cdf, uniform(key, _PARTNER_COUNTER))
    opponent = sample_member(pools.opponent_cdf, uniform(key, _OPPONENTS_COUNTER))
    opponent_seat = left_of(learner_seat)
    seats[learner_seat] = _LEARNER
    seats[partner_of(learner_seat)] = pools.partner_indices[partner, 0]
    seats[opponent_seat] = pools.opponent_indices[opponent, 0]
    seats[partner_of(opponent_seat)] = pools.opponent_indices[opponent, 1]
