"""The rollout loop for tables that are stored in torch tensors, as they are on a GPU."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from euchre_agents.devices.tensors import (
    Records,
    StateTensor,
    ViewTensor,
    launch,
    take_rows,
    to_tensor,
)
from euchre_agents.network.torch_agent import TorchAgent
from euchre_agents.rollout.kernels import advance_row, step_row
from euchre_agents.rollout.lineup import PLAYER, Lineup
from euchre_env.core.state import STATE, VIEW


class DeviceLineup(Lineup):
    """A `Lineup` of rule-based bots and `TorchAgent`s that plays on the tensors' device.

    Its methods take tensors where those of `Lineup` take arrays.
    """

    if TYPE_CHECKING:

        def play(  # type: ignore[override]
            self, states: StateTensor, seats: Tensor, stop_early: bool = False
        ) -> None: ...

    def _advance(  # type: ignore[override]
        self, state_bytes: StateTensor, seats: Tensor, stop_early: bool
    ) -> Tensor:
        states = Records(state_bytes, STATE)
        players = Records(to_tensor(self.players).to(state_bytes.device), PLAYER)
        waiting_for = seats.new_empty(len(state_bytes))
        launch(advance_row, len(state_bytes), states, seats, players, stop_early, waiting_for)
        return waiting_for

    def _ask(  # type: ignore[override]
        self, agent: TorchAgent, state_bytes: StateTensor, is_waiting: Tensor, _first_table: int
    ) -> bool:
        tables = is_waiting.nonzero().squeeze(1)
        if not len(tables):
            return False
        view_bytes = take_rows(current_views(state_bytes), tables)
        step(state_bytes, agent.choose(view_bytes), tables)
        return True


def current_views(state_bytes: StateTensor) -> ViewTensor:
    """The views of the seats to act, without a copy. A STATE record begins with that view."""
    return state_bytes[:, : VIEW.itemsize]  # type: ignore[return-value]


def step(state_bytes: StateTensor, actions: Tensor, tables: Tensor | None = None) -> None:
    """Take the legal `actions[i]` at table `tables[i]`, or by default one action at every table."""
    if tables is None:
        tables = torch.arange(len(state_bytes), device=state_bytes.device)
    launch(step_row, len(tables), Records(state_bytes, STATE), tables, actions.long())
