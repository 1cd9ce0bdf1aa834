"""Finished hands as a row for each decision."""

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.search.master import Master
from euchre_env._support.bits import has, lowest, without_lowest
from euchre_env._support.jit import entry_point, jitable
from euchre_env._support.threads import map_in_threads, slices
from euchre_env.core import engine
from euchre_env.core.cards import CARDS
from euchre_env.core.state import NONE, SEATS, TEAMS, VIEW, Array, State
from euchre_env.observation import (
    RELATIVE_ACTIONS,
    anchor_suit,
    encode_views,
    relative_seat,
    rename_actions,
)
from euchre_env.view import Views

KITTY, DISCARDED, PLAYED = range(SEATS, SEATS + 3)  # where a card is, if no seat holds it


def decisions_of(
    hands: Array, first_hand: int, agent: Agent, relative: bool, threads: int
) -> dict[str, Array]:
    """The columns of a shard. A forced move is no decision."""
    room = int(hands["current"]["moves"].sum())
    views, places = np.empty(room, VIEW), np.empty((room, CARDS), np.int8)
    rows, actions, returns = _replay(hands, relative, views, places)
    views = views[: len(rows)]
    observations, masks = encode_views(views, relative)
    columns = {
        "observation": observations,
        "mask": masks,
        "action": rename_actions(views, relative, actions),
        "return": returns,
        "seat": views["seat"].astype(np.int8),
        "hand": first_hand + rows,
        "hidden_cards": places[: len(rows)],
    }
    if isinstance(agent, Master | NetworkAgent):
        values = _action_values(agent, Views(views), threads).astype(np.float32)
        columns["action_values"] = _renamed(values, views, relative)
    return columns


def _action_values(agent: Master | NetworkAgent, views: Views, threads: int) -> Array:
    if isinstance(agent, Master):
        return agent.search(views, threads).values
    parts = (views[part] for part in slices(len(views), agent.batch_size))
    return np.concatenate(list(map_in_threads(agent.action_values, parts, threads)))


@entry_point
def _renamed(by_action: Array, views: Array, relative: bool) -> Array:
    renamed = np.empty_like(by_action)
    for row, view in enumerate(views):
        for action, name in enumerate(RELATIVE_ACTIONS[anchor_suit(view, relative)]):
            renamed[row, name] = by_action[row, action]
    return renamed


@entry_point
def _replay(
    hands: Array, relative: bool, views: Array, places: Array
) -> tuple[Array, Array, Array]:
    """Fill in each decision's view and cards. Returns its hand, its action and its return."""
    rows, actions = np.empty(len(views), np.int64), np.empty(len(views), np.int64)
    returns, tables, count = np.empty(len(views), np.float32), hands.copy(), 0
    for row, state in enumerate(tables):
        end, view = hands[row].current, state.current
        for team in range(TEAMS):
            view.score[team] -= end.points[team]
        engine.deal(state, end.dealer)
        for move in range(end.moves):
            action = engine.action_at(hands[row], move)
            if without_lowest(view.legal):
                views[count], rows[count], actions[count] = view, row, action
                returns[count] = engine.net_points(end, engine.team_of(view.seat))
                _locate_cards(state, RELATIVE_ACTIONS[anchor_suit(view, relative)], places[count])
                count += 1
            engine.step(state, action)
    return rows[:count], actions[:count], returns[:count]


@jitable
def _locate_cards(state: State, names: Array, places: Array) -> None:
    for card in range(CARDS):
        places[names[card]] = PLAYED if has(state.current.played, card) else KITTY
    if state.discard != NONE:
        places[names[state.discard]] = DISCARDED
    for seat in range(SEATS):
        cards = int(state.hands[seat])
        while cards:
            places[names[lowest(cards)]], cards = (
                relative_seat(state.current, seat),
                without_lowest(cards),
            )
