"""Linear layers for sparse activations.

Most of a network's binary inputs and ReLU outputs are zero. A layer's output is therefore computed
as a weighted sum of only those rows of its matrix whose inputs are active, that is, not zero.
"""

from math import ceil
from typing import Annotated

import numpy as np

from euchre_agents.network.architecture import MAX_WIDTH
from euchre_env._support.jit import inlined, vectorized
from euchre_env.core.state import Array

_SIMD_LANES = 8
_ROWS_PER_PASS = 4  # `apply_layer` adds this many rows in each pass over its output.
MAX_UNITS = MAX_WIDTH + _ROWS_PER_PASS

# Numba tests a signed index for being negative, and that test keeps a loop from being vectorized.
_unsigned = np.uint64


class ActiveUnits:
    """A sparse vector. Its first `count` entries are the units of a layer that are not zero."""

    values: Annotated[Array, (np.float32, MAX_UNITS)]
    indices: Annotated[Array, (np.uint16, MAX_UNITS)]
    count: int


def padded(width: int) -> int:
    """`width` rounded up to whole SIMD vectors, so that no loop has a scalar remainder."""
    return ceil(width / _SIMD_LANES) * _SIMD_LANES


@inlined
def list_active(values: Array, first: int, count: int, rectify: bool, active: ActiveUnits) -> None:
    """Store `values[first : first + count]` in `active`, after a ReLU if `rectify` is true."""
    listed = _unsigned(0)
    for unit in range(count):
        value = values[_unsigned(first + unit)]
        # To avoid a branch, every unit is written. The next unit overwrites an inactive one.
        active.indices[listed] = unit
        active.values[listed] = value
        is_active = value > 0 if rectify else value != 0
        listed += _unsigned(is_active)
    active.count = listed  # type: ignore[assignment]
    # The last pass of `apply_layer` may read past the end, where it must find zeros.
    for spare in range(active.count, active.count + _ROWS_PER_PASS):
        active.indices[_unsigned(spare)] = 0
        active.values[_unsigned(spare)] = 0


@vectorized
def apply_layer(weights: Array, start: int, width: int, active: ActiveUnits, out: Array) -> None:
    """Set `out[:width]` to `biases + active @ matrix`.

    The layer lies at `weights[start:]`: `width` biases, and then `width` weights for each input.
    """
    for column in range(width):
        out[column] = weights[_unsigned(start + column)]
    for first in range(0, active.count, _ROWS_PER_PASS):
        value_a, row_a = _value_and_row(active, first, start, width)
        value_b, row_b = _value_and_row(active, first + 1, start, width)
        value_c, row_c = _value_and_row(active, first + 2, start, width)
        value_d, row_d = _value_and_row(active, first + 3, start, width)
        for column in range(width):
            out[column] += (
                value_a * weights[_unsigned(row_a + column)]
                + value_b * weights[_unsigned(row_b + column)]
                + value_c * weights[_unsigned(row_c + column)]
                + value_d * weights[_unsigned(row_d + column)]
            )


@vectorized
def rectified_dot(weights: Array, start: int, width: int, units: Array) -> float:
    """`bias + relu(units) @ row`, where `weights[start:]` holds the bias and then the row."""
    total = weights[start]
    for unit in range(width):
        total += max(units[unit], np.float32(0)) * weights[_unsigned(start + 1 + unit)]
    return total  # type: ignore[no-any-return]


@inlined
def _value_and_row(active: ActiveUnits, entry: int, start: int, width: int) -> tuple[float, int]:
    """An active unit's value, and the offset at which its row of weights starts."""
    row = start + (1 + active.indices[_unsigned(entry)]) * width
    return active.values[_unsigned(entry)], row
