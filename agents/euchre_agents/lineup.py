"""Seating agents at tables and letting them play."""

from collections.abc import Sequence

import numpy as np

from euchre_agents.agent import Agent, AgentError, agent_failure
from euchre_agents.bots.bot import BOT, NOT_A_BOT, Bot, bot_action
from euchre_env import engine
from euchre_env.errors import EuchreError
from euchre_env.jit import entry_point, jitable
from euchre_env.state import NONE, OVER, Array, State
from euchre_env.tables import action_array, illegal_action, try_step, views_at
from euchre_env.view import Views


class Lineup:
    """The agents at some tables. A None among them is a seat that the caller plays.

    `seats` arguments are int8 `[tables, SEATS]`: an index into `agents` for every seat.
    """

    def __init__(self, agents: Sequence[Agent | None]) -> None:
        self.agents = tuple(agents)
        self.bots = np.zeros(len(agents), BOT)
        self.others: dict[int, Agent] = {}
        for index, agent in enumerate(agents):
            if isinstance(agent, Bot):
                self.bots[index] = agent.record[0]
            elif agent is not None:
                self.others[index] = agent

    def play(self, states: Array, seats: Array) -> None:
        """Play at every table until its hand is over or it is the caller's turn."""
        while self.ask_others(states, _let_bots_play(states, seats, self.bots)):
            pass

    def ask_others(self, states: Array, waiting_for: Array) -> bool:
        """Let each agent that is no bot move where it is awaited. Says whether any did."""
        moved = False
        for index, agent in self.others.items():
            tables = np.flatnonzero(waiting_for == index)
            if len(tables):
                take_turn(agent, states, tables)
                moved = True
        return moved


def take_turn(agent: Agent, states: Array, tables: Array) -> None:
    views = Views(views_at(states, tables))
    try:
        actions = action_array(agent.act(views), len(tables))
    except AgentError:
        raise
    except EuchreError as error:
        raise agent_failure(agent.name, f"failed: {error}", views[0]) from error
    row = try_step(states, tables, actions)
    if row != NONE:
        view = Views(views_at(states, tables[row : row + 1]))
        problem = illegal_action(actions[row], view.records["legal"][0])
        raise agent_failure(agent.name, f"answered illegally: {problem}", view[0])


@jitable
def play_bots(state: State, seats: Array, bots: Array) -> int:
    """Let bots move. Returns the index of the agent awaited, or NONE once the hand is over."""
    view = state.current
    while view.phase != OVER:
        bot = bots[seats[view.turn]]
        if bot.kind == NOT_A_BOT:
            return int(seats[view.turn])
        engine.step(state, bot_action(bot, view))
    return NONE


@entry_point
def _let_bots_play(states: Array, seats: Array, bots: Array) -> Array:
    waiting_for = np.empty(len(states), np.int8)
    for table in range(len(states)):
        waiting_for[table] = play_bots(states[table], seats[table], bots)
    return waiting_for
