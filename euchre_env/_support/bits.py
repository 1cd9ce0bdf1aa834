"""Bit sets: a set of cards, actions or seats is an integer whose bit `i` marks member `i`.

Everything but `to_list` and `to_set` also works in compiled code.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from euchre_env._support.jit import HELPER_OPTIONS, inlined


def size(members: int) -> int:
    """Count the members."""
    return int(members).bit_count()


def highest(members: int) -> int:
    """Return the largest member, or -1 for the empty set."""
    return int(members).bit_length() - 1


def lowest(members: int) -> int:
    """Return the smallest member of a set that is not empty."""
    lowest_bit = members & -members
    return highest(lowest_bit)


@inlined
def bit(member: int) -> int:
    """Return the set that holds only `member`."""
    # Shifting a 64-bit one keeps a narrow NumPy integer from overflowing in plain Python.
    return np.int64(1) << member  # type: ignore[return-value]


@inlined
def has(members: int, member: int) -> bool:
    """Tell whether `member` is in the set."""
    return (members >> member) & 1 != 0


@inlined
def without_lowest(members: int) -> int:
    """Remove the smallest member. The result is empty for a set of at most one."""
    return members & (members - 1)


@inlined
def nth(members: int, index: int) -> int:
    """Return the member at `index` in ascending order, counting from 0."""
    for _ in range(index):
        members = without_lowest(members)
    return lowest(members)


def to_list(members: int) -> list[int]:
    """List the members in ascending order."""
    return [member for member in range(highest(members) + 1) if (int(members) >> member) & 1]


def to_set(members: Iterable[int]) -> int:
    """Build the bit set of some members, which may repeat."""
    return sum(1 << int(member) for member in set(members))


def _compile_as(function: Callable[[int], int], emit: Callable[[Any, Any], Any]) -> None:
    """Make compiled code replace calls of `function` with the LLVM instructions from `emit`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, arguments[0])

    def declare(typing_context: Any, members: Any) -> Any:
        return types.int64(types.int64), generate

    instruction = intrinsic(declare)

    # An overload maps the argument's type to an implementation with the very same signature,
    # annotations included. The generic target covers both the CPU and CUDA.
    def implementation(members):  # type: ignore[no-untyped-def]
        return instruction(members)

    register_overload = overload(function, jit_options=HELPER_OPTIONS, target="generic")
    register_overload(lambda members: implementation)


# This flag asks LLVM for a defined result, 64, when it counts the zeros of an empty set.
_DEFINED_AT_ZERO = ir.IntType(1)(0)


def _emit_size(builder: Any, members: Any) -> Any:
    return builder.ctpop(members)


def _emit_highest(builder: Any, members: Any) -> Any:
    leading_zeros = builder.ctlz(members, _DEFINED_AT_ZERO)
    return builder.sub(members.type(63), leading_zeros)


def _emit_lowest(builder: Any, members: Any) -> Any:
    return builder.cttz(members, _DEFINED_AT_ZERO)


_compile_as(size, _emit_size)
_compile_as(highest, _emit_highest)
_compile_as(lowest, _emit_lowest)
