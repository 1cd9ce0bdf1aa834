"""Running a kernel on an NVIDIA GPU, over memory that torch owns."""

from functools import cache
from typing import Any

import numpy as np
from numba import cuda
from torch import Tensor

from euchre_agents.devices.tensors import Kernel, named_after
from euchre_env._support.jit import compiled_by

THREADS_PER_BLOCK = 128
LEAST_BLOCKS = 128  # Numba warns of any smaller grid, and idle blocks cost next to nothing


def launch(kernel: Kernel, rows: int, arguments: tuple[Any, ...]) -> None:
    # Numba and torch both use the default stream, so their work stays in order.
    blocks = max(LEAST_BLOCKS, -(-rows // THREADS_PER_BLOCK))
    grid_of(kernel)[blocks, THREADS_PER_BLOCK](rows, arguments)


@cache
def grid_of(kernel: Kernel) -> Any:
    def grid(rows: int, arguments: tuple[Any, ...]) -> None:
        row = cuda.grid(1)
        if row < rows:
            kernel(row, *arguments)

    return compiled_by(cuda.jit, named_after(kernel, grid))


def card_array(tensor: Tensor, record: np.dtype[Any] | None = None) -> Any:
    """A tensor as Numba sees it; with `record`, each of its rows of bytes as one record."""
    array = cuda.as_cuda_array(tensor, sync=False)
    if record is None:
        return array
    shape, strides = array.shape[:-1], array.strides[:-1]
    return cuda.devicearray.DeviceNDArray(shape, strides, record, gpu_data=array.gpu_data)
