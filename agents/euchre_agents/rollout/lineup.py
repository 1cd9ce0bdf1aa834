"""The one loop that plays many tables at once. Matches, environments, search and training use it.

It alternates two steps. Compiled code advances each table until it reaches an agent that compiled
code cannot run. Then each such agent answers, in one batch, for all the tables that wait for it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from euchre_agents.agent import Agent, AgentError, agent_failure, require_no_memory
from euchre_agents.bots.bot import Bot, BotRecord, bot_action
from euchre_agents.network.agent import CompiledAgent
from euchre_agents.network.compiled import WORKSPACE, NetworkRecord, choose_action
from euchre_agents.rollout.early_termination import score_if_decided
from euchre_agents.rollout.memory import SeatWithMemory
from euchre_env._support.bits import has, lowest, without_lowest
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS
from euchre_env.core.record_arrays import StateArray, ViewArray
from euchre_env.core.state import NONE, OVER, PLAY, SEATS, Array, Int64, State, record_dtype
from euchre_env.core.state_arrays import action_array, illegal_action, try_step, views_at
from euchre_env.errors import EuchreError
from euchre_env.view import Views

# A player's moves come from the caller of `play`, an agent's `act`, or a compiled bot or network.
# Compiled code makes no move for a CALLER, not even a forced one.
CALLER, BATCHED, BOT, NETWORK = range(4)
AGENT_INDEX = np.int16  # the type of an index into a lineup's agents


class PlayerRecord:
    """An agent as compiled code sees it."""

    network: NetworkRecord  # filled in if `kind` is NETWORK
    bot: BotRecord  # filled in if `kind` is BOT
    kind: Int64


PLAYER = record_dtype(PlayerRecord)


class Lineup:
    """The agents that play at some tables. A None among them stands for the caller.

    Rule-based bots and built-in networks play inside the compiled loop. Other agents are asked a
    batch at a time. An agent with memory is refused, unless `seat_agents` has given it a seat.
    """

    def __init__(self, agents: Sequence[Agent | None]) -> None:
        self.agents = tuple(agents)
        self.players = np.zeros(len(agents), PLAYER)
        self._batched_agents: dict[int, Agent] = {}
        self._seats_with_memory: list[SeatWithMemory] = []
        weights: list[Array] = []
        for index, agent in enumerate(agents):
            player = self.players[index]
            if agent is None:
                player.kind = CALLER
                continue
            if isinstance(agent, SeatWithMemory):
                player.kind = CALLER  # It sees its forced moves too.
                self._batched_agents[index] = agent
                self._seats_with_memory.append(agent)
                continue
            require_no_memory(agent)
            if isinstance(agent, Bot):
                player.kind = BOT
                player["bot"] = agent.record[0]
            elif isinstance(agent, CompiledAgent):
                player.kind = NETWORK
                player["network"] = agent.record[0]
                # The weights of all the networks lie end to end in one array.
                player.network.start = sum(map(len, weights))
                weights.append(agent.weights)
            else:
                player.kind = BATCHED
                self._batched_agents[index] = agent
        self._weights = np.concatenate(weights) if weights else None

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickled arrays of records dispatch slowly, so a copy builds its own.
        return type(self), (self.agents,)

    def start_games(self, where: Array, first_table: int = 0) -> None:
        """Tell the agents with memory that a game starts at the tables in bool `where`."""
        for seat in self._seats_with_memory:
            seat.start_games((first_table + np.flatnonzero(where)).tolist())

    def play(
        self, states: StateArray, seats: Array, stop_early: bool = False, first_table: int = 0
    ) -> None:
        """Play at every table, in place, until its hand is over or it is the caller's turn.

        `seats` is `[tables, SEATS]` of indices into `agents`. With `stop_early`, a hand is scored
        as soon as no play could change what it pays. Agents with memory know the tables by their
        numbers, which count from `first_table`.
        """
        moved = True
        while moved:
            waiting_for = self._advance(states, seats, stop_early)
            moved = False
            for index, agent in self._batched_agents.items():
                moved |= self._ask(agent, states, waiting_for == index, first_table)

    def _advance(self, states: StateArray, seats: Array, stop_early: bool) -> Array:
        """Run `advance` at every table, and return its `[tables]` results."""
        return _advance_all(states, seats, self.players, self._weights, stop_early)

    def _ask(self, agent: Agent, states: StateArray, is_waiting: Array, first_table: int) -> bool:
        """Have `agent` move at the tables where `is_waiting`, and return whether there were any."""
        tables = np.flatnonzero(is_waiting)
        if not len(tables):
            return False
        take_turn(agent, states, tables, first_table)
        return True


def same_seats(agent_indices: Array | Sequence[int] | int, tables: int) -> Array:
    """`[tables, SEATS]` for `Lineup.play`, from one agent's index for each seat or for all four."""
    return np.full((tables, SEATS), agent_indices, AGENT_INDEX)


def take_turn(agent: Agent, states: StateArray, tables: Array, first_table: int = 0) -> None:
    """Have `agent` make one move at each of `tables`, which are indices into `states`."""
    views = Views(views_at(states, tables))
    try:
        actions = checked_actions(agent, views, first_table + tables if first_table else tables)
    except AgentError as error:
        error.agent = agent
        raise
    try_step(states, tables, actions)


def checked_actions(agent: Agent, views: Views, tables: Array | None = None) -> Array:
    """The agent's `[views]` action ids. A malformed or illegal answer raises an `AgentError`.

    An agent with memory needs the numbers of the `tables` that the views are from.
    """
    try:
        if isinstance(agent, SeatWithMemory) and tables is not None:
            actions = agent.act_at(views, tables)
        else:
            actions = action_array(agent.act(views), len(views))
    except AgentError:
        raise
    except EuchreError as error:
        raise agent_failure(agent.name, f"failed: {error}", views[0]) from error
    row = _first_illegal(views.records, actions)
    if row != NONE:
        problem = illegal_action(actions[row], views.records["legal"][row])
        raise agent_failure(agent.name, f"answered illegally: {problem}", views[row])
    return actions


@entry_point
def _first_illegal(view_records: ViewArray, actions: Array) -> int:
    for row, action in enumerate(actions):
        if not (0 <= action < ACTIONS and has(view_records[row].legal, action)):
            return row
    return NONE


@inlined
def advance(
    state: State,
    seats: Array,
    players: Array,
    weights: Array | None,
    workspace: Any,
    stop_early: bool,
) -> int:
    """At one table, make the moves of compiled players and the forced moves of all but the caller.

    Returns the index of the agent that the table then waits for, or NONE if the hand is over.
    If `weights` is None, Numba leaves the networks' code out.
    """
    view = state.current
    while view.phase != OVER:
        player = players[seats[view.turn]]
        is_forced = not without_lowest(view.legal)
        action = NONE
        if player.kind != CALLER and is_forced:
            action = lowest(view.legal)
        elif stop_early and view.phase == PLAY and score_if_decided(state):
            break
        elif player.kind == BOT:
            action = bot_action(player.bot, view)
        elif player.kind == NETWORK:  # noqa: SIM102 - Numba prunes only a test that stands alone
            if weights is not None:
                action = choose_action(player.network, weights, view, workspace)
        if action == NONE:
            return int(seats[view.turn])
        engine.step(state, action)
    return NONE


@entry_point
def _advance_all(
    states: StateArray, seats: Array, players: Array, weights: Array | None, stop_early: bool
) -> Array:
    waiting_for = np.empty(len(states), AGENT_INDEX)
    workspace = np.empty(1, WORKSPACE)
    for table in range(len(states)):
        waiting_for[table] = advance(
            states[table], seats[table], players, weights, workspace[0], stop_early
        )
    return waiting_for
