"""Named tuples of tensors that have a row for each sample, and buffers for them."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import torch
from torch import Tensor

from euchre_env.errors import EuchreError

Rows = TypeVar("Rows", bound=NamedTuple)


def select_rows(samples: Rows, rows: Tensor) -> Rows:
    return samples._make(column.index_select(0, rows) for column in samples)


def join_rows(parts: Sequence[Rows]) -> Rows:
    return parts[0]._make(torch.cat(columns) for columns in zip(*parts, strict=True))


class _Buffer(Generic[Rows]):
    """Up to `capacity` rows. A subclass's `add` decides which of them are kept."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._added = 0
        self._storage: Rows | None = None

    def __len__(self) -> int:
        return min(self._added, self.capacity)

    def sample(self, count: int, generator: torch.Generator) -> Rows:
        """Draw `count` rows uniformly, with replacement."""
        if self._storage is None or not len(self):
            raise EuchreError("there is nothing to sample from a buffer that is empty")
        rows = torch.randint(len(self), (count,), generator=generator, device=generator.device)
        return select_rows(self._storage, rows)

    def state_dict(self) -> dict[str, Any]:
        """Return the contents, for `Algorithm.state_dict`.

        Unless the algorithm saves them there, the buffer is empty after a resume.
        """
        columns = [column[: len(self)] for column in self._storage or ()]
        return {"added": self._added, "columns": columns}

    def load_state_dict(self, state: dict[str, Any], row_type: type[Rows]) -> None:
        """Take back what `state_dict` gave. `row_type` is the class of the named tuples."""
        self._added = state["added"]
        self._storage = None
        if state["columns"]:
            saved = row_type._make(state["columns"])
            for column, rows in zip(self._storage_for(saved), saved, strict=True):
                column[: len(self)] = rows

    def _storage_for(self, samples: Rows) -> Rows:
        """Return the storage. The first samples decide its shapes and device."""
        if self._storage is None:
            columns = [new.new_empty((self.capacity, *new.shape[1:])) for new in samples]
            self._storage = samples._make(columns)
        return self._storage


class ReplayBuffer(_Buffer[Rows]):
    """The latest `capacity` rows of any named tuple of tensors, such as `Trajectories`."""

    def add(self, samples: Rows) -> None:
        """Store the rows of `samples`, in place of the oldest ones once the buffer is full."""
        count = min(len(samples[0]), self.capacity)
        start = self._added % self.capacity
        before_end = min(count, self.capacity - start)
        for column, new in zip(self._storage_for(samples), samples, strict=True):
            kept = new[len(new) - count :]
            column[start : start + before_end] = kept[:before_end]
            column[: count - before_end] = kept[before_end:]
        self._added += count


class ReservoirBuffer(_Buffer[Rows]):
    """A uniform sample of up to `capacity` of all the rows that were ever added."""

    def add(self, samples: Rows, generator: torch.Generator) -> None:
        """Offer the rows of `samples`. Each is kept or dropped as in Vitter's Algorithm R."""
        count = len(samples[0])
        rows = torch.arange(count, device=generator.device)
        numbers = self._added + rows
        uniform = torch.rand(count, dtype=torch.float64, generator=generator, device=rows.device)
        slots = torch.where(numbers < self.capacity, numbers, (uniform * (numbers + 1)).long())
        is_kept = slots < self.capacity

        # Of several rows that draw one slot, the last replaces the others.
        slots, groups = torch.unique(slots[is_kept], return_inverse=True)
        last_rows = torch.zeros_like(slots).scatter_reduce(0, groups, rows[is_kept], "amax")
        for column, new in zip(self._storage_for(samples), samples, strict=True):
            column[slots] = new[last_rows]
        self._added += count
