"""Rollouts that run a network only for the cards that appear to matter.

A rule bot plays a hand out in less time than a network takes for one card. So before a network
chooses a card, a bot that stands in for it plays each candidate out. If all score the same, as
about three times in four, the bot's card is played and the network is not run.

This approximates the network's play. The test sees the hidden cards, but it only decides which of
two policies moves, and both of those see only their own view.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import bot_action
from euchre_agents.candidates import candidates, is_bidding
from euchre_agents.network.compiled import WORKSPACE, choose_action
from euchre_agents.rollout.lineup import AGENT_INDEX, BOT, NETWORK, Lineup, advance
from euchre_env._support.bits import bit, lowest, without_lowest
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core import engine
from euchre_env.core.state import NONE, Array

_UNKNOWN = 1000  # No hand scores this many points.


class LazyLineup(Lineup):
    """A lineup in which the `Bot` number `stand_in` makes the moves that do not seem to matter."""

    def __init__(self, agents: Sequence[Agent | None], stand_in: int) -> None:
        super().__init__(agents)
        self._stand_in = stand_in

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.agents, self._stand_in)

    def _advance(self, states: Any, seats: Any, stop_early: bool) -> Any:
        is_bot = self.players["kind"][seats] == BOT
        bot_seats = np.where(is_bot, seats, self._stand_in).astype(AGENT_INDEX)
        return _advance_lazily(states, seats, bot_seats, self.players, self._weights, stop_early)


@entry_point
def _advance_lazily(
    states: Array,
    seats: Array,
    bot_seats: Array,
    players: Array,
    weights: Array | None,
    stop_early: bool,
) -> Array:
    """As `advance` at every table. `bot_seats` is `seats` with the stand-in for all but bots."""
    waiting_for = np.empty(len(states), AGENT_INDEX)
    workspace = np.empty(1, WORKSPACE)
    scratch = np.empty_like(states[:1])
    for table, state in enumerate(states):
        view = state.current
        bots_result = _UNKNOWN  # what the bots score from here; it holds while they are followed
        while True:
            # Without weights, `advance` stops at each choice that is not a bot's.
            waiting_for[table] = advance(state, seats[table], players, None, None, stop_early)
            if waiting_for[table] == NONE:
                break
            bots_action = bot_action(players[bot_seats[table, view.turn]].bot, view)
            action = NONE
            if not is_bidding(view) and without_lowest(candidates(view)):
                position = states[table : table + 1]
                if bots_result == _UNKNOWN:
                    bots_result = _play_out(
                        position, bots_action, bot_seats[table], players, scratch
                    )
                others = candidates(view) & ~bit(bots_action)
                if _all_score(bots_result, position, others, bot_seats[table], players, scratch):
                    action = bots_action
            player = players[waiting_for[table]]
            if action == NONE and player.kind == NETWORK:  # noqa: SIM102 - as in `advance`
                if weights is not None:
                    action = choose_action(player.network, weights, view, workspace[0])
            if action == NONE:
                break
            if action != bots_action:
                bots_result = _UNKNOWN
            engine.step(state, action)
    return waiting_for


@inlined
def _all_score(
    result: int, position: Array, actions: int, seats: Array, players: Array, scratch: Array
) -> bool:
    """Whether `_play_out` gives `result` for each of a set of `actions`."""
    while actions:
        if _play_out(position, lowest(actions), seats, players, scratch) != result:
            return False
        actions = without_lowest(actions)
    return True


@inlined
def _play_out(position: Array, action: int, seats: Array, players: Array, scratch: Array) -> int:
    """Team 0's net points if bots play on after `action`, in a copy of the one state `position`."""
    scratch[0] = position[0]
    engine.step(scratch[0], action)
    advance(scratch[0], seats, players, None, None, True)
    return engine.net_points(scratch[0].current, 0)
