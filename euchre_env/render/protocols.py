"""What rendering reads from a view and from a table.

`View` and `Table` call this package to print themselves, so it cannot import them. It depends on
these protocols instead, which they satisfy.
"""

from typing import Protocol


class ViewLike(Protocol):
    """The fields of a `View` that are shown."""

    seat: int
    dealer: int
    score: list[int]
    phase: str
    round: int
    hand: list[str]
    upcard: str
    trump: str | None
    maker: int | None
    sitting_out: list[int]
    tricks_won: list[int]
    history: list[tuple[int, str, str | None]]
    legal: list[str]


class TableLike(Protocol):
    """A source of every seat's view, such as a `Table`."""

    def view(self, seat: int | None = None) -> ViewLike:
        """Return what `seat` knows. The default is the seat to act."""
