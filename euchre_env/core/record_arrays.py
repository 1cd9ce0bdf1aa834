"""The types of arrays of states and of views, and the functions that create such arrays.

Both are plain NumPy arrays when the program runs. The classes exist only for the type checker,
which then refuses states, with their hidden cards, wherever only views may be seen. It also refuses
a plain `Array` as either.

| type          | variable       | what it holds                                             |
|---------------|----------------|-----------------------------------------------------------|
| `StateArray`  | `states`       | `[tables]` of `State`                                     |
| `ViewArray`   | `view_records` | `[views]` of `ViewRecord`; an array of one is a `record`  |
| `Views`       | `views`        | a `ViewArray` as agents take it, from `euchre_env.view`   |
| `StateTensor` | `state_bytes`  | a `StateArray` for torch, from `euchre_agents.devices`    |
| `ViewTensor`  | `view_bytes`   | a `ViewArray` for torch, likewise                         |

Compiled code cannot call the functions below. It calls NumPy, and declares the result's type. The
checker does not follow an index of type `Any`, or the arguments that `launch` gives a kernel.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, overload

import numpy as np

from euchre_env.core.state import STATE, VIEW, Array, State, ViewRecord

if TYPE_CHECKING:
    Record = TypeVar("Record")

    class _RecordArray(Array, Generic[Record]):
        """A row is a `Record`, a selection of rows keeps its type, and a field is an `Array`."""

        @overload  # type: ignore[override]
        def __getitem__(self, key: int | np.integer[Any], /) -> Record: ...
        @overload
        def __getitem__(self, key: slice | Array, /) -> Self: ...
        @overload
        def __getitem__(self, key: str, /) -> Array: ...
        def __getitem__(self, key: Any, /) -> Any: ...
        def __iter__(self) -> Iterator[Record]: ...  # type: ignore[override]
        def take(self, rows: Array, *, mode: str = ...) -> Self: ...  # type: ignore[override]
        def repeat(self, repeats: int) -> Self: ...  # type: ignore[override]

    class ViewArray(_RecordArray[ViewRecord]):
        """`[views]` of VIEW records. Each holds only what one seat may know."""

    class StateArray(_RecordArray[State]):
        """`[tables]` of STATE records, which include the hidden cards."""

        @overload  # type: ignore[override]
        def __getitem__(self, key: int | np.integer[Any], /) -> State: ...
        @overload
        def __getitem__(self, key: slice | Array, /) -> Self: ...
        @overload
        def __getitem__(self, key: Literal["current"], /) -> ViewArray: ...
        @overload
        def __getitem__(self, key: str, /) -> Array: ...
        def __getitem__(self, key: Any, /) -> Any: ...

else:
    ViewArray = StateArray = Array


def blank_states(count: int) -> StateArray:
    """Return states in which every byte is zero, including the padding."""
    return np.zeros(count, STATE)  # type: ignore[return-value]


def empty_states(count: int) -> StateArray:
    """Return uninitialized states, for the caller to fill."""
    return np.empty(count, STATE)  # type: ignore[return-value]


def states_in(memory: bytes | bytearray) -> StateArray:
    """Return the states whose bytes are `memory`, without a copy."""
    return np.frombuffer(memory, STATE)  # type: ignore[return-value]


def blank_views(count: int) -> ViewArray:
    """Return views in which every byte is zero, including the padding."""
    return np.zeros(count, VIEW)  # type: ignore[return-value]


def empty_views(count: int) -> ViewArray:
    """Return uninitialized views, for the caller to fill."""
    return np.empty(count, VIEW)  # type: ignore[return-value]


def views_in(memory: bytes | bytearray) -> ViewArray:
    """Return the views whose bytes are `memory`, without a copy."""
    return np.frombuffer(memory, VIEW)  # type: ignore[return-value]


def contiguous(view_records: ViewArray) -> ViewArray:
    """Return the views without gaps between them, such as `states["current"]` has."""
    return np.ascontiguousarray(view_records)  # type: ignore[return-value]
