"""The columns of a dataset, made from finished hands, with one row for each decision."""

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.search.master import Master
from euchre_env._support.bits import has, lowest, without_lowest
from euchre_env._support.jit import entry_point, jitable
from euchre_env._support.threads import map_in_threads, slices
from euchre_env.core import engine
from euchre_env.core.cards import CARDS
from euchre_env.core.record_arrays import StateArray, ViewArray
from euchre_env.core.state import NONE, SEATS, Array, State
from euchre_env.core.state_arrays import views_at
from euchre_env.observation import (
    RELATIVE_ACTIONS,
    anchor_suit,
    encode_views,
    relative_seat,
    rename_actions,
)
from euchre_env.view import Views
from euchre_evaluation.matches.decisions import decisions_in

# A card's location is a seat, or one of these. The kitty is the cards that were not dealt.
KITTY, DISCARDED, PLAYED = range(SEATS, SEATS + 3)


def decision_columns(
    hands: StateArray, first_hand: int, agent: Agent, relative: bool, threads: int
) -> dict[str, Array]:
    """Return the columns of a shard, from the final states of `hands`.

    Forced moves are left out. `first_hand` is the number of the first hand in the whole dataset.
    `Decisions` describes the columns.
    """
    states, actions, hand_indices = decisions_in(hands)
    view_records = views_at(states, np.arange(len(states)))
    observations, masks = encode_views(view_records, relative)
    columns = {
        "observation": observations,
        "mask": masks,
        "action": rename_actions(view_records, relative, actions),
        "return": _returns(hands, hand_indices, view_records),
        "seat": view_records["seat"].astype(np.int8),
        "hand": first_hand + hand_indices,
        "hidden_cards": _card_locations(states, relative),
    }
    if isinstance(agent, Master | NetworkAgent):
        values = _action_values(agent, Views(view_records), threads).astype(np.float32)
        columns["action_values"] = _reorder_actions(values, view_records, relative)
    return columns


def _action_values(agent: Master | NetworkAgent, views: Views, threads: int) -> Array:
    if isinstance(agent, Master):
        return agent.search(views, threads).values
    batches = (views[rows] for rows in slices(len(views), agent.batch_size))
    return np.concatenate(list(map_in_threads(agent.action_values, batches, threads)))


@entry_point
def _reorder_actions(values: Array, view_records: ViewArray, relative: bool) -> Array:
    """Move `[views, actions]` values from absolute action ids to the ids that the dataset uses."""
    reordered = np.empty_like(values)
    for row, view in enumerate(view_records):
        for action, dataset_action in enumerate(RELATIVE_ACTIONS[anchor_suit(view, relative)]):
            reordered[row, dataset_action] = values[row, action]
    return reordered


@entry_point
def _returns(hands: StateArray, hand_indices: Array, view_records: ViewArray) -> Array:
    """Return `[views]`: the net points that the team to act got in that hand."""
    returns = np.empty(len(view_records), np.float32)
    for row, view in enumerate(view_records):
        final_view = hands[hand_indices[row]].current
        returns[row] = engine.net_points(final_view, engine.team_of(view.seat))
    return returns


@entry_point
def _card_locations(states: StateArray, relative: bool) -> Array:
    """Return `[states, CARDS]`: where each card is, by its id in the dataset."""
    locations = np.empty((len(states), CARDS), np.int8)
    for row, state in enumerate(states):
        card_ids = RELATIVE_ACTIONS[anchor_suit(state.current, relative)]
        _locate_cards(state, card_ids, locations[row])
    return locations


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
