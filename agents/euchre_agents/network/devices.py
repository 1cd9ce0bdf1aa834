"""Records as torch tensors, and launching a kernel over them where they lie."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from euchre_agents.network.kernels import Kernel, cpu_loop
from euchre_env.state import Array

THREADS_PER_BLOCK = 128


class Records(NamedTuple):
    """A byte tensor `[rows, dtype.itemsize]` that a kernel is to see as an array of records."""

    rows: Tensor
    dtype: np.dtype[Any]


def to_tensor(records: Array) -> Tensor:
    """The bytes of an array of records, without a copy."""
    return torch.from_numpy(np.ndarray((len(records), records.itemsize), np.int8, records))


def to_array(records: Records) -> Array:
    """The reverse of `to_tensor`. For a CPU tensor, the two share their memory."""
    return np.ndarray(len(records.rows), records.dtype, records.rows.cpu().numpy())


def field(records: Records, *path: str) -> Tensor:
    """An int32 or int8 field of every record, such as `"current", "score"`."""
    dtype, offset = records.dtype, 0
    for name in path:
        dtype, start, *_ = (dtype.fields or {})[name]
        offset += start
    columns = records.rows[:, offset : offset + dtype.itemsize]
    values = columns.view(getattr(torch, dtype.base.name)).long()
    return values if dtype.shape else values.squeeze(1)


def launch(kernel: Kernel, rows: int, *arguments: Records | Tensor | float) -> None:
    """Run `kernel` for each of `rows` rows, on the device of its tensors."""
    if not rows:
        return
    tensors = (item.rows if isinstance(item, Records) else item for item in arguments)
    if any(isinstance(item, Tensor) and item.is_cuda for item in tensors):
        launch_cuda(kernel, rows, tuple(map(_on_card, arguments)))
    else:
        cpu_loop(kernel)(rows, tuple(map(on_host, arguments)))


def launch_cuda(kernel: Kernel, rows: int, arguments: tuple[Any, ...]) -> None:
    # Numba and torch both use the default stream, so their work stays in order.
    cuda_grid(kernel)[-(-rows // THREADS_PER_BLOCK), THREADS_PER_BLOCK](rows, arguments)


@cache
def cuda_grid(kernel: Kernel) -> Any:
    from numba import cuda

    def grid(rows: int, arguments: tuple[Any, ...]) -> None:
        row = cuda.grid(1)
        if row < rows:
            kernel(row, *arguments)

    return cuda.jit(grid)


def on_host(argument: Records | Tensor | float) -> Array | float:
    if isinstance(argument, Records):
        return to_array(argument)
    return argument.numpy() if isinstance(argument, Tensor) else argument


def _on_card(argument: Records | Tensor | float) -> Any:
    from numba import cuda

    if isinstance(argument, Records):
        card_array: Callable[..., Any] = cuda.devicearray.DeviceNDArray
        memory = cuda.as_cuda_array(argument.rows, sync=False).gpu_data
        shape, strides = (len(argument.rows),), (argument.dtype.itemsize,)
        return card_array(shape, strides, argument.dtype, gpu_data=memory)
    return cuda.as_cuda_array(argument, sync=False) if isinstance(argument, Tensor) else argument


@cache
def fast_float(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively, which is about three times as fast."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float32
    capabilities = torch.cpu.get_capabilities()
    native = any(capabilities.get(name) for name in ("bf16", "avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if native and torch.backends.mkldnn.is_available() else torch.float32  # type: ignore[no-untyped-call]
