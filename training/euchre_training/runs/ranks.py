"""The ranks of a run: one process, or several that torchrun has started for data parallelism.

Each process, or rank, plays its own deals, and the gradients are averaged at every step. Rank 0 is
the leader. Only it touches the run's folder, or reads a checkpoint given as `init` or `guest`, so
the machines need not share a disk. Your own code must be on every machine.

When torchrun restarts the ranks after a failure, the run resumes from its last save, or starts anew
if there was none. A restart resumes only a run that the same torchrun command began. To continue
any other run, give `--resume`.
"""

import os
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import torch
from torch import distributed
from torch.distributed import PrefixStore, Store, rendezvous  # type: ignore[attr-defined]

from euchre_env._support.threads import thread_count
from euchre_env.errors import EuchreError

P = ParamSpec("P")
T = TypeVar("T")

_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Ranks:
    """This process's place among the `count` processes of a run."""

    rank: int
    count: int
    launch: str | None = None  # This names one torchrun command, through all of its restarts.
    restarted: bool = False  # torchrun has started this process after a failure.

    @property
    def is_leader(self) -> bool:
        return self.rank == 0

    def gather(self, value: T) -> list[T]:
        """Return every rank's `value`, the leader's first. All ranks must call this together."""
        values: list[Any] = [value] * self.count
        if self.count > 1:
            distributed.all_gather_object(values, value)
        return values

    def from_leader(self, work: Callable[[], T]) -> T:
        """Have the leader do `work`, and give every rank its result or its error."""
        result: Any = None
        if self.is_leader:
            try:
                result = work()
            except EuchreError as error:
                result = error
        result = self.gather(result)[0]
        if isinstance(result, EuchreError):
            raise result
        return cast(T, result)

    def threads(self, wanted: int | None) -> int:
        """Return this rank's threads. By default, the ranks on a machine divide its cores."""
        if wanted:
            return wanted
        ranks_on_machine = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        return max(1, thread_count(None) // ranks_on_machine)

    def use_device(self, device: str) -> None:
        """On `cuda`, point both torch and Numba at this rank's own GPU."""
        if device == "cpu":
            return
        if not torch.cuda.is_available():
            raise EuchreError("device cuda needs an NVIDIA GPU and a CUDA build of torch")
        from numba import cuda

        if not cuda.is_available():
            raise EuchreError("device cuda needs Numba's CUDA support: install the `cuda` extra")
        gpu = int(os.environ.get("LOCAL_RANK", 0))
        torch.cuda.set_device(gpu)
        cuda.select_device(gpu)


ONE_RANK = Ranks(rank=0, count=1)


def with_ranks(work: Callable[Concatenate[Ranks, P], T]) -> Callable[P, T]:
    """Join the other ranks for each call of `work`, which gets them as its first argument.

    `work` must keep no reference to the process group. Gloo's threads end only with the last one,
    and a thread that is still running when Python shuts down aborts the process.
    """

    @wraps(work)
    def joined(*args: P.args, **kwargs: P.kwargs) -> T:
        restarts = os.environ.get("TORCHELASTIC_RESTART_COUNT")
        if restarts is None and int(os.environ.get("WORLD_SIZE", 1)) == 1:
            return work(ONE_RANK, *args, **kwargs)

        # torchrun's store lasts as long as its command, and so does the first name put there.
        # TORCHELASTIC_RUN_ID would not do: it is often "none", and users reuse their own.
        store, rank, count = next(rendezvous("env://"))
        store = PrefixStore("euchre", store)
        launch = store.compare_set("launch", "", uuid.uuid4().hex).decode()
        ranks = Ranks(rank, count, launch, restarted=int(restarts or 0) > 0)
        if count == 1:
            return work(ranks, *args, **kwargs)

        # The default arguments in this module would hold the group if it were imported later.
        import_module("torch.distributed.nn")
        group_store = PrefixStore(_agree_on_new_prefix(store, ranks), store)
        distributed.init_process_group("gloo", store=group_store, rank=rank, world_size=count)
        try:
            result = work(ranks, *args, **kwargs)
            distributed.barrier()  # No rank goes on before the leader has saved.
            return result
        finally:
            distributed.destroy_process_group()

    return joined


def _agree_on_new_prefix(store: Store, ranks: Ranks) -> str:
    """Return a prefix for the store's keys that all ranks share and no earlier group has used.

    After a restart the store still holds the addresses of the dead processes, and Gloo would try
    to connect to those. The restart count is no such prefix, as it can differ between machines.
    """
    if ranks.is_leader:
        group = store.add("groups", 1)
        prefix = f"group-{group}"
        for rank in range(1, ranks.count):
            reply_key = store.get(f"request/{group}/{rank}").decode()
            store.set(reply_key, prefix)
        return prefix

    # The leader may not have counted this group yet, so the request is repeated until it replies.
    reply_key = f"reply/{uuid.uuid4().hex}"
    while not store.check([reply_key]):
        group = store.add("groups", 0)
        store.set(f"request/{group}/{ranks.rank}", reply_key)
        time.sleep(_POLL_SECONDS)
    return store.get(reply_key).decode()
