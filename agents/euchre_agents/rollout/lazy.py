"""Rollouts of one position that run a greedy network as seldom as they can.

The worlds of one position often give a seat the same view, so the network's choices are kept in a
transposition table. That changes no result.

A rule bot plays a hand out in less time than a network takes for one card. So, optionally, a bot
that stands in for the network first plays each candidate card out. If all score the same, as about
three times in four, the bot's card is played. Discards count as cards. That only approximates the
network's play: the test sees the hidden cards, so the results have a small bias.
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
from euchre_env._support.jit import entry_point, inlined, jitable
from euchre_env.core import engine
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.rng import fold_in
from euchre_env.core.state import NONE, Array, ViewRecord

_UNKNOWN = 1000  # No hand scores this many points.
_SLOTS_PER_TABLE = 8  # in the transposition table


class LazyLineup(Lineup):
    """Deterministic bots and greedy networks, for tables that must share rules, score and dealer.

    With a `stand_in`, the `Bot` of that index plays the cards that do not appear to matter.
    """

    def __init__(self, agents: Sequence[Agent | None], stand_in: int | None = None) -> None:
        super().__init__(agents)
        self._stand_in = stand_in

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.agents, self._stand_in)

    def _advance(self, states: StateArray, seats: Array, stop_early: bool) -> Array:
        bot_seats = np.full_like(seats, NONE)
        if self._stand_in is not None:
            bot_seats[:] = np.where(self.players["kind"][seats] == BOT, seats, self._stand_in)
        return _advance_lazily(states, seats, bot_seats, self.players, self._weights, stop_early)


@entry_point
def _advance_lazily(
    states: StateArray,
    seats: Array,
    bot_seats: Array,
    players: Array,
    weights: Array | None,
    stop_early: bool,
) -> Array:
    """As `advance` at every table.

    `bot_seats` is `seats` with the stand-in for every agent that is not a bot, or else all NONE.
    """
    waiting_for = np.empty(len(states), AGENT_INDEX)
    workspace = np.empty(1, WORKSPACE)
    scratch = np.empty_like(states[:1])
    known = np.full((_SLOTS_PER_TABLE * len(states), 2), NONE)
    for table, state in enumerate(states):
        world = states[table : table + 1]
        bots = bot_seats[table]
        bots_result = _UNKNOWN
        while True:
            # Without weights, `advance` stops at each choice that is not a bot's.
            agent = advance(state, seats[table], players, None, None, stop_early)
            waiting_for[table] = agent
            if agent == NONE:
                break
            action, bots_result = _stand_in_card(world, bots_result, bots, players, scratch)
            if action == NONE and players[agent].kind == NETWORK:  # noqa: SIM102 - as in `advance`
                if weights is not None:
                    action = _network_action(
                        state.current, agent, players, weights, workspace[0], known
                    )
            if action == NONE:
                break
            engine.step(state, action)
    return waiting_for


@inlined
def _stand_in_card(
    world: StateArray, bots_result: int, bots: Array, players: Array, scratch: StateArray
) -> tuple[int, int]:
    """The stand-in's card if every candidate scores the same, or else NONE.

    `bots_result` is what the `bots` score from the one state in `world`, or `_UNKNOWN`. It is
    returned too, for the state after the move, which saves playing it out again.
    """
    view = world[0].current
    if bots[view.turn] == NONE or is_bidding(view):
        return NONE, _UNKNOWN
    card = bot_action(players[bots[view.turn]].bot, view)
    others = candidates(view) & ~bit(card)
    if not others:
        return card, bots_result
    if not without_lowest(candidates(view)):
        return NONE, _UNKNOWN  # The network plays its only candidate without being run.
    if bots_result == _UNKNOWN:
        bots_result = _play_out(world, card, bots, players, scratch)
    while others:
        if _play_out(world, lowest(others), bots, players, scratch) != bots_result:
            return NONE, _UNKNOWN
        others = without_lowest(others)
    return card, bots_result


@inlined
def _network_action(
    view: ViewRecord, agent: int, players: Array, weights: Array, work: Any, known: Array
) -> int:
    """Look the action up in `known`, whose rows are a key and an action, or else store it there."""
    key = _view_key(view, agent)
    slot = known[key % len(known)]
    if slot[0] != key:
        slot[0] = key
        slot[1] = choose_action(players[agent].network, weights, view, work)
    return slot[1]  # type: ignore[no-any-return]


@inlined
def _view_key(view: ViewRecord, agent: int) -> int:
    """A 63-bit hash of all that can differ between the tables' views, and of who is asked."""
    key = fold_in(fold_in(agent, view.hand), view.upcard)
    key = fold_in(key, view.discard)
    for move in range(view.moves):
        key = fold_in(key, view.move_action[move])
    return key


# Each inlined call of this would compile another copy of the rule bots.
@jitable
def _play_out(
    world: StateArray, action: int, seats: Array, players: Array, scratch: StateArray
) -> int:
    """Team 0's net points if bots play on after `action`, in a copy of the state in `world`."""
    scratch[0] = world[0]
    engine.step(scratch[0], action)
    advance(scratch[0], seats, players, None, None, True)
    return engine.net_points(scratch[0].current, 0)
