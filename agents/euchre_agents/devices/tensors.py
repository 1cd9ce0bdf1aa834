"""Records as torch tensors, and launching a kernel over them where they lie."""

import ctypes
import platform
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor

from euchre_env._support.jit import entry_point
from euchre_env.core.state import Array

Kernel = Callable[..., None]


class Records(NamedTuple):
    """A byte tensor `[..., dtype.itemsize]` that a kernel is to see as an array of records."""

    rows: Tensor
    dtype: np.dtype[Any]


def to_tensor(records: Array) -> Tensor:
    """The bytes of an array of records, without a copy."""
    return torch.from_numpy(np.ndarray((len(records), records.itemsize), np.int8, records))


def to_array(records: Records) -> Array:
    """The reverse of `to_tensor`, likewise without a copy."""
    return np.ndarray(records.rows.shape[:-1], records.dtype, records.rows.numpy())


def take_rows(records: Tensor, rows: Tensor) -> Tensor:
    """Copies of some records, which move faster eight bytes at a time."""
    return records.view(torch.int64).index_select(0, rows).view(torch.int8)


def field(records: Records, *path: str) -> Tensor:
    """An int32 or int8 field of every record, such as `"current", "score"`."""
    dtype: Any = records.dtype
    offset = 0
    for name in path:
        dtype, start, *_ = dtype.fields[name]
        offset += start
    columns = records.rows[:, offset : offset + dtype.itemsize]
    values = columns.view(getattr(torch, dtype.base.name)).long()
    return values if dtype.shape else values.squeeze(1)


def launch(kernel: Kernel, rows: int, *arguments: Records | Tensor | float) -> None:
    """Run `kernel` for each of `rows` rows, on the device of the records that come first."""
    if not rows:
        return
    first = arguments[0]
    if isinstance(first, Records) and first.rows.is_cuda:
        from euchre_agents.devices import cuda

        cuda.launch(kernel, rows, _unwrapped(arguments, cuda.card_array))
    else:
        cpu_loop(kernel)(rows, _unwrapped(arguments, _host_array))


@cache
def cpu_loop(kernel: Kernel) -> Callable[[int, tuple[Any, ...]], None]:
    def loop(rows: int, arguments: tuple[Any, ...]) -> None:
        for row in range(rows):
            kernel(row, *arguments)

    return entry_point(named_after(kernel, loop))


def named_after(kernel: Kernel, wrapper: Kernel) -> Kernel:
    """So that the compile cache keeps each kernel apart, and watches its sources."""
    wrapper.__qualname__ = f"{kernel.__name__}_{wrapper.__name__}"
    wrapper.__module__ = kernel.__module__
    return wrapper


def _unwrapped(arguments: tuple[Any, ...], array_of: Callable[..., Any]) -> tuple[Any, ...]:
    items = ((item,) if isinstance(item, Tensor) else item for item in arguments)
    return tuple(array_of(*item) if isinstance(item, tuple) else item for item in items)


def _host_array(tensor: Tensor, record: np.dtype[Any] | None = None) -> Array:
    return tensor.numpy() if record is None else to_array(Records(tensor, record))


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(count)
        if count == 1 and platform.machine() == "aarch64":
            # There torch's matrix products take every core regardless, unless OpenMP forbids it.
            openmp = ctypes.CDLL(torch._C.__file__)
            stack.callback(openmp.omp_set_max_active_levels, openmp.omp_get_max_active_levels())
            openmp.omp_set_max_active_levels(0)
        yield


def mixed_precision(device: torch.device, enabled: bool = True) -> AbstractContextManager[Any]:
    """bfloat16 where the hardware multiplies it natively, which is about three times as fast."""
    return torch.autocast(device.type, torch.bfloat16, enabled and _has_bfloat16(device.type))


@cache
def _has_bfloat16(device_type: str) -> bool:
    if device_type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    emulated = not get_host_cpu_features().get("avx512bf16", True)  # only x86 has the entry
    with_onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    return bool(with_onednn and not emulated and torch.ops.mkldnn._is_mkldnn_bf16_supported())
