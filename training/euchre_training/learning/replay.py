"""The replay buffer. It holds views rather than inputs, so any encoder can learn from it."""

from typing import NamedTuple

import torch
from torch import Tensor


class Samples(NamedTuple):
    """Decisions, each with the actions that were rolled out. The first is the one taken."""

    views: Tensor  # VIEW records as bytes
    actions: Tensor  # int8 [decisions, TRIED], padded with NONE
    returns: Tensor  # float32 [decisions, TRIED]
    weights: Tensor  # float32 [decisions]: how many decisions each stands for

    def take(self, rows: Tensor) -> "Samples":
        return Samples(*(column.index_select(0, rows) for column in self))

    def where(self, marked: Tensor) -> "Samples":
        return self.take(marked.nonzero().squeeze(1))


class ReplayBuffer:
    """The latest `capacity` samples."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self._added = capacity, 0
        self._held: Samples | None = None

    def __len__(self) -> int:
        return min(self._added, self.capacity)

    def add(self, samples: Samples) -> None:
        if self._held is None:
            self._held = Samples(
                *(new.new_empty((self.capacity, *new.shape[1:])) for new in samples)
            )
        count = min(len(samples.views), self.capacity)
        rows = (self._added + torch.arange(count, device=samples.views.device)) % self.capacity
        for column, new in zip(self._held, samples, strict=True):
            column.index_copy_(0, rows, new[len(new) - count :])
        self._added += count

    def sample(self, count: int, random: torch.Generator) -> Samples:
        assert self._held is not None
        return self._held.take(
            torch.randint(len(self), (count,), generator=random, device=random.device)
        )
