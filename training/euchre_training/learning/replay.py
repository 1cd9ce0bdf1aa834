"""Named tuples of tensors that have a row for each sample, and a replay buffer for them."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor

Rows = TypeVar("Rows", bound=NamedTuple)


def select_rows(samples: Rows, rows: Tensor) -> Rows:
    return samples._make(column.index_select(0, rows) for column in samples)


def join_rows(parts: Sequence[Rows]) -> Rows:
    return parts[0]._make(torch.cat(columns) for columns in zip(*parts, strict=True))


class ReplayBuffer(Generic[Rows]):
    """The latest `capacity` rows of any named tuple of tensors, such as `Trajectories`."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._added = 0
        self._storage: Rows | None = None  # The first samples decide its shapes and device.

    def __len__(self) -> int:
        return min(self._added, self.capacity)

    def add(self, samples: Rows) -> None:
        """Store the rows of `samples`, in place of the oldest ones once the buffer is full."""
        if self._storage is None:
            columns = [new.new_empty((self.capacity, *new.shape[1:])) for new in samples]
            self._storage = samples._make(columns)
        count = min(len(samples[0]), self.capacity)
        start = self._added % self.capacity
        before_end = min(count, self.capacity - start)
        for column, new in zip(self._storage, samples, strict=True):
            kept = new[len(new) - count :]
            column[start : start + before_end] = kept[:before_end]
            column[: count - before_end] = kept[before_end:]
        self._added += count

    def sample(self, count: int, generator: torch.Generator) -> Rows:
        """Draw `count` rows uniformly, with replacement."""
        assert self._storage is not None
        rows = torch.randint(len(self), (count,), generator=generator, device=generator.device)
        return select_rows(self._storage, rows)
