"""A network that torch runs a batch at a time: a user's own, or any on a GPU."""

import copy
from collections.abc import Iterator
from contextlib import AbstractContextManager

import torch
from torch import Tensor

from euchre_agents.agent import require_turn
from euchre_agents.devices.tensors import (
    Records,
    field,
    mixed_precision,
    take_rows,
    to_tensor,
    torch_threads,
)
from euchre_agents.network.agent import CompiledAgent, Estimates, NetworkAgent
from euchre_agents.network.architecture import BUILT_IN
from euchre_agents.network.models import Model, allowed_action_slots
from euchre_env.core.state import DISCARD, NONE, PLAY, VIEW, Array
from euchre_env.view import Views

_ROWS_PER_CALL = {"cpu": 2048, "cuda": 1 << 19}  # so that activations fit the cache, or the card
_FEW_SLOTS = 3  # most decisions have no more options, and are spared the other slots' work


class TorchAgent(NetworkAgent):
    """It plays with a copy of `model`. If `fast`, at the precision that runs fastest."""

    def __init__(
        self,
        model: Model,
        name: str = "network",
        fingerprint: str | None = None,
        fast: bool = False,
    ) -> None:
        super().__init__(model.architecture, name, fingerprint)
        self.model, self._fast = copy.deepcopy(model).eval().requires_grad_(False), fast

    def act(self, views: Views) -> Array:
        require_turn(views)
        return self.choose(to_tensor(views.records)).numpy()

    def on_one_core(self) -> AbstractContextManager[None]:
        return torch_threads(1)

    def estimate(self, views: Array, actions: Array) -> Estimates[Array]:
        estimates = self._estimate(to_tensor(views), torch.from_numpy(actions))
        return Estimates(*(part.numpy() for part in estimates))

    def choose(self, views: Tensor) -> Tensor:
        """`act`, on the device where the views' bytes and the model lie."""
        actions = allowed_action_slots(views, self.architecture.candidates)
        scores = self._estimate(views, actions, least_actions=2).scores
        best = scores.masked_fill(actions == NONE, -torch.inf).argmax(1, keepdim=True)
        return actions.gather(1, best).squeeze(1).long()

    @torch.no_grad()
    def _estimate(
        self, views: Tensor, actions: Tensor, least_actions: int = 0
    ) -> Estimates[Tensor]:
        """`estimate` on that device. Rows with fewer than `least_actions` get zeros."""
        scores, points = torch.zeros((2, *actions.shape), device=views.device)
        values = torch.zeros(len(views), device=views.device)
        for rows, slots, bidding in _like_rows(views, actions, least_actions):
            some = actions[:, :slots].index_select(0, rows)
            with mixed_precision(views.device, self._fast):
                estimates = self.model(take_rows(views, rows), some, bidding)
            scores[rows, :slots], points[rows, :slots], values[rows] = estimates
        return Estimates(scores, points, values)


def snapshot_agent(model: Model, fast: bool = False) -> NetworkAgent:
    """A snapshot of `model` that plays on the CPU: compiled, if it is a built-in network."""
    if model.architecture.network in BUILT_IN:
        return CompiledAgent(model.architecture, model.arrays())
    agent = TorchAgent(model, fast=fast)
    agent.model.cpu()
    return agent


def are_bids(views: Tensor) -> Tensor:
    phase = field(Records(views, VIEW), "phase")
    return (phase != PLAY) & (phase != DISCARD)


def _like_rows(views: Tensor, actions: Tensor, least: int) -> Iterator[tuple[Tensor, int, bool]]:
    """Batches of one kind of decision: their rows, the slots that they need, and if they bid."""
    bids, counts = are_bids(views), (actions != NONE).sum(1)
    kinds = [(bidding, many) for bidding in (False, True) for many in (False, True)]
    kind = (2 * bids + (counts > _FEW_SLOTS)).masked_fill(counts < least, len(kinds)).to(torch.int8)
    sizes = torch.bincount(kind, minlength=len(kinds) + 1).tolist()
    *groups, _ = torch.split(kind.argsort(stable=True), sizes)  # the last has too few actions
    for (bidding, many), rows in zip(kinds, groups, strict=True):
        for part in torch.split(rows, _ROWS_PER_CALL[views.device.type]) if len(rows) else ():
            yield part, actions.shape[1] if many else _FEW_SLOTS, bidding
