"""An agent that torch runs a batch at a time: a user's network, or any network on a GPU."""

import copy
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

import torch
from torch import Tensor

from euchre_agents.agent import require_turn
from euchre_agents.devices.tensors import (
    Records,
    ViewTensor,
    field,
    launch,
    mixed_precision,
    take_rows,
    to_tensor,
    torch_threads,
)
from euchre_agents.network.agent import CompiledAgent, Estimates, NetworkAgent
from euchre_agents.network.architecture import BUILT_IN
from euchre_agents.network.batches import allowed_action_slots
from euchre_agents.network.kernels import sample_row
from euchre_agents.network.models import Model
from euchre_env.core.record_arrays import ViewArray
from euchre_env.core.state import DISCARD, NONE, PLAY, VIEW, Array
from euchre_env.view import Views

# The activations of one call must fit the CPU's cache, or the GPU's memory.
_MAX_ROWS_PER_CALL = {"cpu": 2048, "cuda": 1 << 19}
# Most decisions have at most this many actions. Batching them apart saves work on empty slots.
_FEW_SLOTS = 3


class TorchAgent(NetworkAgent):
    """Plays with a frozen copy of `model`, in mixed precision if `fast` is true."""

    def __init__(
        self,
        model: Model,
        name: str = "network",
        fingerprint: str | None = None,
        fast: bool = False,
    ) -> None:
        super().__init__(model.architecture, name, fingerprint)
        self.model = copy.deepcopy(model).eval().requires_grad_(False)
        self._use_mixed_precision = fast

    def act(self, views: Views) -> Array:
        require_turn(views)
        return self.choose(to_tensor(views.records)).numpy()

    def on_one_core(self) -> AbstractContextManager[None]:
        return torch_threads(1)

    def estimate(self, views: ViewArray, actions: Array) -> Estimates[Array]:
        scores, points, values = self._estimate(to_tensor(views), torch.from_numpy(actions))
        return Estimates(scores.numpy(), points.numpy(), values.numpy())

    def choose(self, view_bytes: ViewTensor) -> Tensor:
        """`act` for a tensor of views on the model's device. It returns int64 `[views]`."""
        actions = allowed_action_slots(view_bytes, self.architecture.candidates)
        scores, points, _ = self._estimate(view_bytes, actions, min_actions=2)
        if self.temperature:
            rows = len(view_bytes)
            chosen = view_bytes.new_empty(rows, dtype=torch.int64)
            records = Records(view_bytes, VIEW)
            launch(sample_row, rows, records, actions, scores, points, self.temperature, chosen)
            return chosen
        best_slots = scores.masked_fill(actions == NONE, -torch.inf).argmax(1, keepdim=True)
        return actions.gather(1, best_slots).squeeze(1).long()

    @torch.no_grad()
    def _estimate(
        self, view_bytes: ViewTensor, actions: Tensor, min_actions: int = 0
    ) -> Estimates[Tensor]:
        """`estimate` for tensors. A view with fewer than `min_actions` actions gets zeros."""
        scores = torch.zeros(actions.shape, device=view_bytes.device)
        points = torch.zeros(actions.shape, device=view_bytes.device)
        values = torch.zeros(len(view_bytes), device=view_bytes.device)
        for rows, slots, bidding in _minibatches(view_bytes, actions, min_actions):
            row_actions = actions[:, :slots].index_select(0, rows)
            with mixed_precision(view_bytes.device, self._use_mixed_precision):
                estimates = self.model(take_rows(view_bytes, rows), row_actions, bidding)
            scores[rows, :slots] = estimates.scores
            points[rows, :slots] = estimates.points
            values[rows] = estimates.values
        return Estimates(scores, points, values)


def snapshot_agent(model: Model, fast: bool = False) -> NetworkAgent:
    """A copy of `model` as an agent on the CPU. A built-in network gets the compiled pass."""
    if model.architecture.network in BUILT_IN:
        return CompiledAgent(model.architecture, model.arrays())
    agent = TorchAgent(model, fast=fast)
    agent.model.cpu()
    return agent


def are_bids(view_bytes: ViewTensor) -> Tensor:
    """`candidates.is_bidding` for a tensor of views, as bool `[views]`."""
    phase = field(Records(view_bytes, VIEW), "phase")
    return (phase != PLAY) & (phase != DISCARD)


class _Minibatch(NamedTuple):
    """Views that one call of the model handles."""

    rows: Tensor
    slots: int  # None of the views has more actions than this.
    bidding: bool


def _minibatches(view_bytes: ViewTensor, actions: Tensor, min_actions: int) -> Iterator[_Minibatch]:
    """Group the views by tower and by slots needed, and skip those below `min_actions`."""
    all_slots = actions.shape[1]
    groups = [(_FEW_SLOTS, False), (all_slots, False), (_FEW_SLOTS, True), (all_slots, True)]
    skipped_group = len(groups)

    action_counts = (actions != NONE).sum(1)
    needs_all_slots = action_counts > _FEW_SLOTS
    group_of_row = 2 * are_bids(view_bytes) + needs_all_slots  # An index into `groups`.
    too_few = action_counts < min_actions
    group_of_row = group_of_row.masked_fill(too_few, skipped_group).to(torch.int8)
    group_sizes = torch.bincount(group_of_row, minlength=skipped_group + 1).tolist()
    rows_by_group = torch.split(group_of_row.argsort(stable=True), group_sizes)

    for (slots, bidding), rows in zip(groups, rows_by_group[:skipped_group], strict=True):
        if len(rows):
            for chunk in torch.split(rows, _MAX_ROWS_PER_CALL[view_bytes.device.type]):
                yield _Minibatch(chunk, slots, bidding)
