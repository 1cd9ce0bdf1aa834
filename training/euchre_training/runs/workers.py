"""The processes of one run: a single one, or several started by `torchrun`."""

import os
import signal
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import torch
from torch import distributed

from euchre_env._support.threads import thread_count
from euchre_env.errors import EuchreError

P = ParamSpec("P")
T = TypeVar("T")

_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Workers:
    rank: int
    count: int
    launch: str | None = None  # This names one torchrun command, through all of its restarts.
    restarted: bool = False  # Whether torchrun has started this process after a failure.

    @property
    def leads(self) -> bool:
        """Only the leader touches the run's folder, so machines need not share a disk."""
        return self.rank == 0

    def gather(self, value: T) -> list[T]:
        """Every process's value, the leader's first."""
        values: list[Any] = [value] * self.count
        if self.count > 1:
            distributed.all_gather_object(values, value)
        return values

    def from_leader(self, work: Callable[[], T]) -> T:
        """Have the leader do `work`, and give every process its result or its error."""
        result: Any = None
        if self.leads:
            try:
                result = work()
            except EuchreError as error:
                result = error
        result = self.gather(result)[0]
        if isinstance(result, EuchreError):
            raise result
        return cast(T, result)

    def threads(self, wanted: int | None) -> int:
        """By default, the processes on a machine share its cores."""
        return wanted or max(1, thread_count(None) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))

    def use_device(self, device: str) -> None:
        if device == "cpu":
            return
        if not torch.cuda.is_available():
            raise EuchreError("device cuda needs an NVIDIA GPU and a CUDA build of torch")
        from numba import cuda

        if not cuda.is_available():
            raise EuchreError("device cuda needs Numba's CUDA support: install the `cuda` extra")
        card = int(os.environ.get("LOCAL_RANK", 0))
        torch.cuda.set_device(card)
        cuda.select_device(card)


def with_workers(work: Callable[Concatenate[Workers, P], T]) -> Callable[P, T]:
    """Join the other processes for each call of `work`, which must keep no hold on their group.

    Gloo's threads end with the last reference to it. One that outlives Python aborts the process.
    """

    @wraps(work)
    def joined(*args: P.args, **kwargs: P.kwargs) -> T:
        restarts = os.environ.get("TORCHELASTIC_RESTART_COUNT")
        if restarts is None and int(os.environ.get("WORLD_SIZE", 1)) == 1:
            return work(Workers(0, 1), *args, **kwargs)

        # torchrun's store lasts as long as its command, and so does the first name put there.
        # TORCHELASTIC_RUN_ID would not do: it is often "none", and users reuse their own.
        store, rank, count = next(distributed.rendezvous("env://"))
        store = distributed.PrefixStore("euchre", store)
        launch = store.compare_set("launch", "", uuid.uuid4().hex).decode()
        workers = Workers(rank, count, launch, restarted=int(restarts or 0) > 0)
        if count == 1:
            return work(workers, *args, **kwargs)

        # The default arguments in this module would hold the group if it were imported later.
        import_module("torch.distributed.nn")
        group_store = distributed.PrefixStore(_agree_on_new_prefix(store, workers), store)
        distributed.init_process_group("gloo", store=group_store, rank=rank, world_size=count)
        try:
            result = work(workers, *args, **kwargs)
            distributed.barrier()  # nobody goes on before the leader has saved
            return result
        finally:
            distributed.destroy_process_group()

    return joined


def _agree_on_new_prefix(store: distributed.Store, workers: Workers) -> str:
    """Return a prefix for the store's keys that all ranks share and no earlier group has used.

    After a restart the store still holds the addresses of the dead processes, and Gloo would try
    to connect to those. The restart count is no such prefix, as it can differ between machines.
    """
    if workers.leads:
        group = store.add("groups", 1)
        prefix = f"group-{group}"
        for rank in range(1, workers.count):
            reply_key = store.get(f"request/{group}/{rank}").decode()
            store.set(reply_key, prefix)
        return prefix

    # The leader may not have counted this group yet, so the request is repeated until it replies.
    reply_key = f"reply/{uuid.uuid4().hex}"
    while not store.check([reply_key]):
        group = store.add("groups", 0)
        store.set(f"request/{group}/{workers.rank}", reply_key)
        time.sleep(_POLL_SECONDS)
    return store.get(reply_key).decode()


@contextmanager
def deferred_signals() -> Iterator[Callable[[], bool]]:
    """Ctrl-C and SIGTERM wait for the end of the block, which can ask whether one has come.

    A second Ctrl-C does not wait.
    """
    received: list[int] = []

    def defer(number: int, _: object) -> None:
        if received and number == signal.SIGINT and not distributed.is_initialized():
            raise KeyboardInterrupt
        received.append(number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, defer) for number in heeded}
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
