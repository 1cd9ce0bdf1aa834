"""Working on NumPy records through torch, on either device.

Torch has no structured types, so an array of records becomes an int8 tensor with one row of bytes
for each record. `launch` runs a kernel over such tensors on the device that holds them.
`torch_threads` and `mixed_precision` set how torch's own operations use that device.
"""

import ctypes
import platform
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar, overload

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor

from euchre_agents.devices.kernel import Kernel, named_after
from euchre_env._support.jit import entry_point
from euchre_env.core.record_arrays import StateArray, ViewArray
from euchre_env.core.state import STATE, VIEW, Array

# Like the arrays that they mirror, these classes exist only for the type checker.
if TYPE_CHECKING:

    class _RecordTensor(Tensor):
        """A copy keeps its type."""

        def clone(self) -> Self: ...  # type: ignore[override]
        def contiguous(self) -> Self: ...  # type: ignore[override]
        def repeat(self, *repeats: int) -> Self: ...  # type: ignore[override]

    class StateTensor(_RecordTensor):
        """int8 `[tables, STATE.itemsize]`: the bytes of a `StateArray`."""

    class ViewTensor(_RecordTensor):
        """int8 `[views, VIEW.itemsize]`: the bytes of a `ViewArray`."""

else:
    StateTensor = ViewTensor = Tensor

AnyTensor = TypeVar("AnyTensor", bound=Tensor)


class Records(NamedTuple):
    """A tensor of bytes, with the type of the records that it holds."""

    rows: Tensor  # int8 [..., dtype.itemsize]
    dtype: np.dtype[Any]


@overload
def to_tensor(records: StateArray) -> StateTensor: ...
@overload
def to_tensor(records: ViewArray) -> ViewTensor: ...
@overload
def to_tensor(records: Array) -> Tensor: ...
def to_tensor(records: Array) -> Tensor:
    """The bytes of an array of records as int8 `[records, itemsize]`, without a copy."""
    return torch.from_numpy(np.ndarray((len(records), records.itemsize), np.int8, records))


def to_array(records: Records) -> Array:
    """The records in a CPU tensor as a NumPy array, without a copy."""
    return np.ndarray(records.rows.shape[:-1], records.dtype, records.rows.numpy())


def to_states(state_bytes: StateTensor) -> StateArray:
    """`to_array` for states."""
    return to_array(Records(state_bytes, STATE))  # type: ignore[return-value]


def to_view_records(view_bytes: ViewTensor) -> ViewArray:
    """`to_array` for views."""
    return to_array(Records(view_bytes, VIEW))  # type: ignore[return-value]


def take_rows(records: AnyTensor, rows: Tensor) -> AnyTensor:
    """A copy of `records[rows]`. It is made eight bytes at a time, which is faster."""
    return records.view(torch.int64).index_select(0, rows).view(torch.int8)  # type: ignore[return-value]


def field(records: Records, *path: str) -> Tensor:
    """One integer field of every record, as int64 `[records]` or `[records, length]`.

    `path` leads through nested records, as in `field(states, "current", "score")`.
    """
    element_type, columns = _field_columns(records.dtype, path)
    return records.rows.view(element_type)[:, columns].long()


@cache
def _field_columns(dtype: Any, path: tuple[str, ...]) -> tuple[torch.dtype, int | slice]:
    """The type of a field's elements, and their place in a record that is read as that type."""
    offset = 0
    for name in path:
        dtype, field_offset, *_ = dtype.fields[name]
        offset += field_offset
    start = offset // dtype.base.itemsize
    columns = slice(start, start + dtype.shape[0]) if dtype.shape else start
    return getattr(torch, dtype.base.name), columns


def launch(kernel: Kernel, rows: int, *arguments: Records | Tensor | float) -> None:
    """Run `kernel(row, *arguments)` for each of `rows` rows.

    It runs on the GPU if the first argument is `Records` on the GPU, and otherwise on the CPU.
    The kernel receives each tensor as an array that shares its memory.
    """
    if not rows:
        return
    first = arguments[0]
    if isinstance(first, Records) and first.rows.is_cuda:
        from euchre_agents.devices import cuda

        cuda.launch(kernel, rows, _kernel_arguments(arguments, cuda.device_array))
    else:
        cpu_loop(kernel)(rows, _kernel_arguments(arguments, _host_array))


@cache
def cpu_loop(kernel: Kernel) -> Callable[[int, tuple[Any, ...]], None]:
    """The compiled function `loop(rows, arguments)`, which runs `kernel` on each row in turn."""

    def loop(rows: int, arguments: tuple[Any, ...]) -> None:
        for row in range(rows):
            kernel(row, *arguments)

    return entry_point(named_after(kernel, loop))


def _kernel_arguments(arguments: tuple[Any, ...], as_array: Callable[..., Any]) -> tuple[Any, ...]:
    """`arguments` with every tensor converted by `as_array`."""
    converted = []
    for argument in arguments:
        if isinstance(argument, Records):
            converted.append(as_array(argument.rows, argument.dtype))
        elif isinstance(argument, Tensor):
            converted.append(as_array(argument))
        else:
            converted.append(argument)
    return tuple(converted)


def _host_array(tensor: Tensor, record_type: np.dtype[Any] | None = None) -> Array:
    if record_type is None:
        return tensor.numpy()
    return to_array(Records(tensor, record_type))


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Limit torch's CPU operations to `count` threads inside the block."""
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(count)
        if count == 1 and platform.machine() == "aarch64":
            # On Arm, torch's matrix products take every core unless OpenMP itself forbids it.
            openmp = ctypes.CDLL(torch._C.__file__)
            stack.callback(openmp.omp_set_max_active_levels, openmp.omp_get_max_active_levels())
            openmp.omp_set_max_active_levels(0)
        yield


def mixed_precision(device: torch.device, enabled: bool = True) -> AbstractContextManager[Any]:
    """Autocast to bfloat16 if the hardware has it, where it is about three times as fast."""
    return torch.autocast(device.type, torch.bfloat16, enabled and _has_bfloat16(device.type))


@cache
def _has_bfloat16(device_type: str) -> bool:
    if device_type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    # Only x86 processors list this feature. Those without it would emulate bfloat16 slowly.
    emulated = not get_host_cpu_features().get("avx512bf16", True)
    has_onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    return bool(has_onednn and not emulated and torch.ops.mkldnn._is_mkldnn_bf16_supported())
