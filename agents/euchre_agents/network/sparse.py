"""A dense layer over units of which most are zero: list the others, and add up only their rows."""

from typing import Annotated

import numpy as np

from euchre_agents.network.architecture import MAX_WIDTH
from euchre_env._support.jit import inlined, vectorized
from euchre_env.core.state import Array

_LANES = 8  # a layer's width is padded to a multiple of this, so that no loop has a ragged end
_ROWS_AT_ONCE = 4
ROOM = MAX_WIDTH + _ROWS_AT_ONCE

_at = np.uint64  # an unsigned index spares the test for negative ones, which stops vectorizing


class Active:
    """The units of a layer that are not zero."""

    values: Annotated[Array, (np.float32, ROOM)]
    units: Annotated[Array, (np.uint16, ROOM)]
    count: int


def padded(width: int) -> int:
    return -(-width // _LANES) * _LANES


@inlined
def list_active(values: Array, first: int, count: int, rectify: bool, active: Active) -> None:
    """List `count` values from `first` on. With `rectify`, the negative ones count as zero."""
    listed = _at(0)
    for unit in range(count):
        value = values[_at(first + unit)]
        active.units[listed], active.values[listed] = unit, value
        listed += _at(value > 0 if rectify else value != 0)
    active.count = listed  # type: ignore[assignment]
    for spare in range(active.count, active.count + _ROWS_AT_ONCE):
        active.units[_at(spare)] = active.values[_at(spare)] = 0


@vectorized
def apply_layer(weights: Array, start: int, width: int, active: Active, out: Array) -> None:
    """At `start` lie `width` biases, and then as many weights for each unit of the layer before."""
    for column in range(width):
        out[column] = weights[_at(start + column)]
    for first in range(0, active.count, _ROWS_AT_ONCE):
        a, row_a = _term(active, first, start, width)
        b, row_b = _term(active, first + 1, start, width)
        c, row_c = _term(active, first + 2, start, width)
        d, row_d = _term(active, first + 3, start, width)
        for column in range(width):
            out[column] += (
                a * weights[_at(row_a + column)]
                + b * weights[_at(row_b + column)]
                + c * weights[_at(row_c + column)]
                + d * weights[_at(row_d + column)]
            )


@vectorized
def rectified_dot(weights: Array, start: int, width: int, units: Array) -> float:
    """One output of a layer, whose bias lies at `start` with its `width` weights after it."""
    total = weights[start]
    for unit in range(width):
        total += max(units[unit], np.float32(0)) * weights[_at(start + 1 + unit)]
    return total  # type: ignore[no-any-return]


@inlined
def _term(active: Active, number: int, start: int, width: int) -> tuple[float, int]:
    """An active unit's value, and where its row of weights starts."""
    return active.values[_at(number)], start + (1 + active.units[_at(number)]) * width
