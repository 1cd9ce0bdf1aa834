"""Sets of cards, actions or seats as the bits of one integer."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from euchre_env._support.jit import inlined


def size(members: int) -> int:
    return int(members).bit_count()


def highest(members: int) -> int:
    """The largest member, or -1 for the empty set."""
    return int(members).bit_length() - 1


def lowest(members: int) -> int:
    """The smallest member of a set that is not empty."""
    return highest(members & -members)


@inlined
def bit(member: int) -> int:
    return np.int64(1) << member  # type: ignore[return-value]


@inlined
def has(members: int, member: int) -> bool:
    return (members >> member) & 1 != 0


@inlined
def without_lowest(members: int) -> int:
    return members & (members - 1)


@inlined
def nth(members: int, index: int) -> int:
    """The member that has `index` smaller ones."""
    for _ in range(index):
        members = without_lowest(members)
    return lowest(members)


def to_list(members: int) -> list[int]:
    return [member for member in range(highest(members) + 1) if int(members) >> member & 1]


def to_set(members: Iterable[int]) -> int:
    return sum(1 << int(member) for member in set(members))


def _compile_as(function: Any, emit: Any) -> None:
    """Have compiled code use the processor's own instruction for `function`."""
    instruction = intrinsic(
        lambda typing, members: (
            types.int64(types.int64),
            lambda context, builder, signature, args: emit(builder, args[0]),
        )
    )
    overload(function, target="generic")(lambda members: lambda members: instruction(members))


def _emit_highest(builder: Any, members: Any) -> Any:
    return builder.sub(members.type(63), builder.ctlz(members, ir.IntType(1)(0)))


def _emit_lowest(builder: Any, members: Any) -> Any:
    return builder.cttz(members, ir.IntType(1)(0))


_compile_as(size, lambda builder, members: builder.ctpop(members))
_compile_as(highest, _emit_highest)
_compile_as(lowest, _emit_lowest)
