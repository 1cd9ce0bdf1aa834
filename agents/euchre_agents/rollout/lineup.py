"""The one loop that seats agents at tables and lets them play."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from euchre_agents.agent import Agent, AgentError, agent_failure
from euchre_agents.bots.bot import Bot, BotRecord, bot_action
from euchre_agents.network.agent import CompiledAgent
from euchre_agents.network.compiled import WORKSPACE, NetworkRecord, best_action
from euchre_agents.rollout.early_termination import score_if_decided
from euchre_env._support.bits import has, lowest, without_lowest
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import NONE, OVER, PLAY, SEATS, Array, Int64, State, record_dtype
from euchre_env.core.state_arrays import action_array, illegal_action, try_step, views_at
from euchre_env.errors import EuchreError
from euchre_env.view import Views

_CALLER, _ASKED, _BOT, _NETWORK = range(4)  # who makes a player's moves
AGENT_INDEX = np.int16  # an index into a lineup


class Player:
    network: NetworkRecord
    bot: BotRecord
    kind: Int64


PLAYER = record_dtype(Player)


class Lineup:
    """The agents at some tables. A None among them is a seat that the caller plays.

    Rule bots and built-in networks play inside the compiled loop. Other agents are asked a batch
    at a time.
    """

    def __init__(self, agents: Sequence[Agent | None]) -> None:
        self.agents = tuple(agents)
        self.players = np.zeros(len(agents), PLAYER)
        self.asked: dict[int, Agent] = {}
        weights: list[Array] = []
        for index, (agent, player) in enumerate(zip(agents, self.players, strict=True)):
            if isinstance(agent, Bot):
                player.kind, player["bot"] = _BOT, agent.record[0]
            elif isinstance(agent, CompiledAgent):
                player.kind, player["network"] = _NETWORK, agent.record[0]
                player.network.start = sum(map(len, weights))
                weights.append(agent.weights)
            elif agent is not None:
                player.kind, self.asked[index] = _ASKED, agent
        self._weights = np.concatenate(weights) if weights else None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.agents,)

    def play(self, states: Any, seats: Any, stop_early: bool = False) -> None:
        """Play at every table until its hand is over or it is the caller's turn.

        `states` are STATE records, and `seats` `[tables, SEATS]` of places in `agents`.
        With `stop_early`, a hand is scored as soon as no play could change what it pays.
        """
        moved = True
        while moved:
            moved, waiting_for = False, self._advance(states, seats, stop_early)
            for index, agent in self.asked.items():
                moved |= self._ask(agent, states, waiting_for == index)

    def _advance(self, states: Any, seats: Any, stop_early: bool) -> Any:
        return _advance_all(states, seats, self.players, self._weights, stop_early)

    def _ask(self, agent: Any, states: Any, awaited: Any) -> bool:
        tables = np.flatnonzero(awaited)
        if len(tables):
            take_turn(agent, states, tables)
        return len(tables) > 0


def same_seats(places: Array | Sequence[int] | int, tables: int) -> Array:
    """`seats` for `Lineup.play`, from the places at one table or the one place of all seats."""
    return np.full((tables, SEATS), places, AGENT_INDEX)


def take_turn(agent: Agent, states: Array, tables: Array) -> None:
    try_step(states, tables, checked_actions(agent, Views(views_at(states, tables))))


def checked_actions(agent: Agent, views: Views) -> Array:
    """The agent's answers, if all are legal."""
    try:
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
def _first_illegal(views: Array, actions: Array) -> int:
    for row, action in enumerate(actions):
        if not (0 <= action < ACTIONS and has(views[row].legal, action)):
            return row
    return NONE


@inlined
def advance(
    state: State, seats: Array, players: Array, weights: Array | None, work: Any, stop_early: bool
) -> int:
    """Make the moves that need nobody asked. Returns who is awaited, or NONE once the hand is over.

    Where `weights` is None, the networks' code is not even compiled.
    """
    view = state.current
    while view.phase != OVER:
        player = players[seats[view.turn]]
        action = NONE
        if player.kind != _CALLER and not without_lowest(view.legal):
            action = lowest(view.legal)
        elif stop_early and view.phase == PLAY and score_if_decided(state):
            break
        elif player.kind == _BOT:
            action = bot_action(player.bot, view)
        elif player.kind == _NETWORK:  # noqa: SIM102 - Numba prunes only a test that stands alone
            if weights is not None:
                action = best_action(player.network, weights, view, work)
        if action == NONE:
            return int(seats[view.turn])
        engine.step(state, action)
    return NONE


@entry_point
def _advance_all(
    states: Array, seats: Array, players: Array, weights: Array | None, stop_early: bool
) -> Array:
    waiting_for, work = np.empty(len(states), AGENT_INDEX), np.empty(1, WORKSPACE)
    for table in range(len(states)):
        waiting_for[table] = advance(
            states[table], seats[table], players, weights, work[0], stop_early
        )
    return waiting_for
