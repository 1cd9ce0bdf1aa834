"""Hidden cards cannot be passed to anything that may see only views.

mypy checks this file in `make lint`, and nothing runs it. Each `type: ignore` marks a call that
must be refused, since strict mode reports one that is not needed.
"""

from typing import assert_type

from torch import Tensor

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import BotRecord, bot_action
from euchre_agents.devices.tensors import StateTensor, ViewTensor, take_rows, to_tensor
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.network.batches import encode_batch
from euchre_agents.network.encoders.catalogue import Encoder
from euchre_agents.network.models import Model
from euchre_agents.rollout.device_lineup import DeviceLineup, current_views
from euchre_agents.rollout.lineup import Lineup
from euchre_agents.search.position import Position
from euchre_env.core.record_arrays import StateArray, ViewArray
from euchre_env.core.state import Array, State, ViewRecord
from euchre_env.core.state_arrays import views_at
from euchre_env.observation import encode_views
from euchre_env.view import Views


def selections_keep_their_type(states: StateArray, rows: Array, tensor_rows: Tensor) -> None:
    assert_type(states[0], State)
    assert_type(next(iter(states)), State)
    assert_type(states[1:], StateArray)
    assert_type(states[rows], StateArray)
    assert_type(states.take(rows), StateArray)
    assert_type(states.copy(), StateArray)
    assert_type(states["current"], ViewArray)
    assert_type(states["current"][0], ViewRecord)
    assert_type(states["current"]["seat"], Array)
    assert_type(take_rows(to_tensor(states), tensor_rows), StateTensor)
    assert_type(to_tensor(states["current"]), ViewTensor)


def agents_see_only_views(agent: Agent, states: StateArray, tables: Array) -> None:
    agent.act(Views(views_at(states, tables)))
    agent.act(states)  # type: ignore[arg-type]
    Views(states)  # type: ignore[arg-type]
    Views(states[tables])  # type: ignore[arg-type]


def bots_see_only_a_view(bot: BotRecord, states: StateArray) -> None:
    bot_action(bot, states[0].current)
    bot_action(bot, states[0])  # type: ignore[arg-type]


def searches_start_from_a_view(states: StateArray) -> None:
    Position.at(states["current"])
    Position.at(states)  # type: ignore[arg-type]


def encoders_see_only_views(encoder: Encoder, states: StateArray, actions: Tensor) -> None:
    encode_views(states["current"], relative=False)
    encode_views(states, relative=False)  # type: ignore[arg-type]
    encode_batch(encoder, current_views(to_tensor(states)), actions)
    encode_batch(encoder, to_tensor(states), actions)  # type: ignore[arg-type]


def networks_see_only_views(agent: NetworkAgent, states: StateArray, actions: Array) -> None:
    agent.estimate(states["current"], actions)
    agent.estimate(states, actions)  # type: ignore[arg-type]


def models_see_only_views(model: Model, state_bytes: StateTensor, actions: Tensor) -> None:
    model(current_views(state_bytes), actions, bidding=False)
    model(state_bytes, actions, bidding=False)  # type: ignore[arg-type]


def a_plain_array_is_neither(lineup: Lineup, array: Array, seats: Array) -> None:
    Views(array)  # type: ignore[arg-type]
    lineup.play(array, seats)  # type: ignore[arg-type]


def a_plain_tensor_is_neither(lineup: DeviceLineup, model: Model, tensor: Tensor) -> None:
    model(tensor, tensor, bidding=False)  # type: ignore[arg-type]
    lineup.play(tensor, tensor)  # type: ignore[arg-type]
