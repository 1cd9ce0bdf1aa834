"""The rollout loop for tables that are stored in torch tensors, as they are on a GPU.

Here `states` is always a byte tensor `[tables, STATE.itemsize]` of STATE records.
"""

import torch
from torch import Tensor

from euchre_agents.devices.tensors import Records, launch, take_rows, to_tensor
from euchre_agents.network.torch_agent import TorchAgent
from euchre_agents.rollout.kernels import advance_row, step_row
from euchre_agents.rollout.lineup import PLAYER, Lineup
from euchre_env.core.state import STATE, VIEW


class DeviceLineup(Lineup):
    """A `Lineup` of rule-based bots and `TorchAgent`s that plays on the tensors' device."""

    def _advance(self, states: Tensor, seats: Tensor, stop_early: bool) -> Tensor:
        tables = Records(states, STATE)
        players = Records(to_tensor(self.players).to(states.device), PLAYER)
        waiting_for = seats.new_empty(len(states))
        launch(advance_row, len(states), tables, seats, players, stop_early, waiting_for)
        return waiting_for

    def _ask(self, agent: TorchAgent, states: Tensor, is_waiting: Tensor) -> bool:
        tables = is_waiting.nonzero().squeeze(1)
        if not len(tables):
            return False
        views = take_rows(current_views(states), tables)
        step(states, agent.choose(views), tables)
        return True


def current_views(states: Tensor) -> Tensor:
    """`[tables, VIEW.itemsize]`: the views of the seats to act, without a copy.

    A STATE record begins with that view.
    """
    return states[:, : VIEW.itemsize]


def step(states: Tensor, actions: Tensor, tables: Tensor | None = None) -> None:
    """Take the legal `actions[i]` at table `tables[i]`, or by default one action at every table."""
    if tables is None:
        tables = torch.arange(len(states), device=states.device)
    launch(step_row, len(tables), Records(states, STATE), tables, actions.long())
