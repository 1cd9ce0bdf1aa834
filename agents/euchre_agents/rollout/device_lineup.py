"""The lineup's loop over tables that lie in torch tensors, as they do on a GPU."""

import torch
from torch import Tensor

from euchre_agents.devices.tensors import Records, launch, take_rows, to_tensor
from euchre_agents.network.torch_agent import TorchAgent
from euchre_agents.rollout.kernels import advance_row, step_row
from euchre_agents.rollout.lineup import PLAYER, Lineup
from euchre_env.core.state import STATE, VIEW


class DeviceLineup(Lineup):
    """It seats rule bots and `TorchAgent`s. `states` are STATE records as bytes."""

    def _advance(self, states: Tensor, seats: Tensor, stop_early: bool) -> Tensor:
        players = Records(to_tensor(self.players).to(states.device), PLAYER)
        waiting_for, tables = seats.new_empty(len(states)), Records(states, STATE)
        launch(advance_row, len(states), tables, seats, players, stop_early, waiting_for)
        return waiting_for

    def _ask(self, agent: TorchAgent, states: Tensor, awaited: Tensor) -> bool:
        tables = awaited.nonzero().squeeze(1)
        if len(tables):
            step(states, agent.choose(take_rows(current_views(states), tables)), tables)
        return len(tables) > 0


def current_views(states: Tensor) -> Tensor:
    """The views of the seats to act, which is what a STATE record starts with. Not a copy."""
    return states[:, : VIEW.itemsize]


def step(states: Tensor, actions: Tensor, tables: Tensor | None = None) -> None:
    """Take legal actions at the given tables; by default one at each."""
    if tables is None:
        tables = torch.arange(len(states), device=states.device)
    launch(step_row, len(tables), Records(states, STATE), tables, actions.long())
