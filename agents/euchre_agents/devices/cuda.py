"""Launching a kernel on an NVIDIA GPU through Numba, over memory that torch owns."""

from functools import cache
from math import ceil
from typing import Any

import numpy as np
from numba import cuda
from torch import Tensor

from euchre_agents.devices.kernel import Kernel, named_after
from euchre_env._support.jit import compiled_by

THREADS_PER_BLOCK = 128
MIN_BLOCKS = 128  # Numba warns about any smaller grid, and idle blocks cost almost nothing.


def launch(kernel: Kernel, rows: int, arguments: tuple[Any, ...]) -> None:
    """Run `kernel(row, *arguments)` for each of `rows` rows, with one GPU thread for each."""
    blocks = max(MIN_BLOCKS, ceil(rows / THREADS_PER_BLOCK))
    # Numba and torch both use the default stream, so their work stays in order.
    grid_of(kernel)[blocks, THREADS_PER_BLOCK](rows, arguments)


@cache
def grid_of(kernel: Kernel) -> Any:
    """The CUDA function `grid(rows, arguments)`, in which each thread runs `kernel` on its row."""

    def grid(rows: int, arguments: tuple[Any, ...]) -> None:
        row = cuda.grid(1)
        if row < rows:
            kernel(row, *arguments)

    return compiled_by(cuda.jit, named_after(kernel, grid))


def device_array(tensor: Tensor, record_type: np.dtype[Any] | None = None) -> Any:
    """A GPU tensor as a Numba array, without a copy.

    If `record_type` is given, the tensor's last axis holds the bytes of one such record.
    """
    array = cuda.as_cuda_array(tensor, sync=False)
    if record_type is None:
        return array
    return cuda.devicearray.DeviceNDArray(
        array.shape[:-1], array.strides[:-1], record_type, gpu_data=array.gpu_data
    )
