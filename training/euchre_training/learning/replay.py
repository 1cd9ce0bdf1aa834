"""The replay buffer. It holds views rather than encoded inputs, so it suits any encoder."""

from typing import NamedTuple

import torch
from torch import Tensor


class Samples(NamedTuple):
    """Decisions, each with the actions that were rolled out there and their returns.

    Attributes:
        views: int8 `[decisions, VIEW.itemsize]`, the bytes of what the deciding seat saw.
        actions: int8 `[decisions, slots]`. Slot 0 has the action that was taken, and the others
            have its alternatives or NONE.
        returns: float32 `[decisions, slots]`, the reward of the seat's team after each action.
        importance_weights: float32 `[decisions]`, which undo the subsampling of ties.
    """

    views: Tensor
    actions: Tensor
    returns: Tensor
    importance_weights: Tensor

    def take(self, rows: Tensor) -> "Samples":
        return Samples(*(column.index_select(0, rows) for column in self))

    def where(self, mask: Tensor) -> "Samples":
        return self.take(mask.nonzero().squeeze(1))


class ReplayBuffer:
    """A ring buffer of the latest `capacity` samples, which are drawn uniformly."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._added = 0
        self._storage: Samples | None = None  # The first samples decide its shapes and device.

    def __len__(self) -> int:
        return min(self._added, self.capacity)

    def add(self, samples: Samples) -> None:
        if self._storage is None:
            columns = [new.new_empty((self.capacity, *new.shape[1:])) for new in samples]
            self._storage = Samples(*columns)
        count = min(len(samples.views), self.capacity)
        first_kept = len(samples.views) - count
        offsets = torch.arange(count, device=samples.views.device)
        rows = (self._added + offsets) % self.capacity
        for column, new in zip(self._storage, samples, strict=True):
            column.index_copy_(0, rows, new[first_kept:])
        self._added += count

    def sample(self, count: int, generator: torch.Generator) -> Samples:
        """Draw `count` samples with replacement."""
        assert self._storage is not None
        rows = torch.randint(len(self), (count,), generator=generator, device=generator.device)
        return self._storage.take(rows)
