"""Replaying finished hands into the columns of a dataset, with one row for each decision."""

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

# A card's location is a seat, or one of these. The kitty is the cards that were not dealt.
KITTY, DISCARDED, PLAYED = range(SEATS, SEATS + 3)


def decision_columns(
    hands: Array, first_hand: int, agent: Agent, relative: bool, threads: int
) -> dict[str, Array]:
    """Return the columns of a shard, from the final STATE records of `hands`.

    Forced moves are left out. `first_hand` is the number of the first hand in the whole dataset.
    docs/experiments.md describes the columns.
    """
    moves = int(hands["current"]["moves"].sum())
    views = np.empty(moves, VIEW)
    card_locations = np.empty((moves, CARDS), np.int8)
    hand_indices, actions, returns = _replay(hands, relative, views, card_locations)
    decisions = len(actions)
    views = views[:decisions]
    observations, masks = encode_views(views, relative)
    columns = {
        "observation": observations,
        "mask": masks,
        "action": rename_actions(views, relative, actions),
        "return": returns,
        "seat": views["seat"].astype(np.int8),
        "hand": first_hand + hand_indices,
        "hidden_cards": card_locations[:decisions],
    }
    if isinstance(agent, Master | NetworkAgent):
        values = _action_values(agent, Views(views), threads).astype(np.float32)
        columns["action_values"] = _reorder_actions(values, views, relative)
    return columns


def _action_values(agent: Master | NetworkAgent, views: Views, threads: int) -> Array:
    if isinstance(agent, Master):
        return agent.search(views, threads).values
    batches = (views[rows] for rows in slices(len(views), agent.batch_size))
    return np.concatenate(list(map_in_threads(agent.action_values, batches, threads)))


@entry_point
def _reorder_actions(values: Array, views: Array, relative: bool) -> Array:
    """Move `[views, actions]` values from absolute action ids to the ids that the dataset uses."""
    reordered = np.empty_like(values)
    for row, view in enumerate(views):
        for action, dataset_action in enumerate(RELATIVE_ACTIONS[anchor_suit(view, relative)]):
            reordered[row, dataset_action] = values[row, action]
    return reordered


@entry_point
def _replay(
    hands: Array, relative: bool, views: Array, card_locations: Array
) -> tuple[Array, Array, Array]:
    """Replay each hand from its deal, and fill in `views` and `card_locations` for each decision.

    Returns three `[decisions]` arrays: the index of the hand, the absolute action id, and the net
    points that the acting team got in that hand.
    """
    hand_indices = np.empty(len(views), np.int64)
    actions = np.empty(len(views), np.int64)
    returns = np.empty(len(views), np.float32)
    count = 0
    states = hands.copy()
    for index, state in enumerate(states):
        final_view = hands[index].current
        view = state.current  # It refers into `state`, so it follows each step.
        # The final score includes this hand's points, which the players had not yet seen.
        for team in range(TEAMS):
            view.score[team] -= final_view.points[team]
        engine.deal(state, final_view.dealer)
        for move in range(final_view.moves):
            action = engine.action_at(hands[index], move)
            has_choice = without_lowest(view.legal) != 0
            if has_choice:
                views[count] = view
                hand_indices[count] = index
                actions[count] = action
                returns[count] = engine.net_points(final_view, engine.team_of(view.seat))
                card_ids = RELATIVE_ACTIONS[anchor_suit(view, relative)]
                _locate_cards(state, card_ids, card_locations[count])
                count += 1
            engine.step(state, action)
    return hand_indices[:count], actions[:count], returns[:count]


@jitable
def _locate_cards(state: State, card_ids: Array, locations: Array) -> None:
    """Fill in the `[cards]` locations. `card_ids` gives each card's id in the dataset."""
    for card in range(CARDS):
        locations[card_ids[card]] = PLAYED if has(state.current.played, card) else KITTY
    if state.discard != NONE:
        locations[card_ids[state.discard]] = DISCARDED
    for seat in range(SEATS):
        cards = int(state.hands[seat])
        while cards:
            locations[card_ids[lowest(cards)]] = relative_seat(state.current, seat)
            cards = without_lowest(cards)
