"""The position that a search starts from."""

from dataclasses import dataclass

from euchre_env.core.record_arrays import ViewArray
from euchre_env.core.state import ViewRecord


@dataclass(frozen=True)
class Position:
    """What one seat, the viewer, knows at one moment of a hand."""

    # It has one row. Numba dispatches on such an array many times faster than on the record itself.
    record: ViewArray

    @classmethod
    def at(cls, view_records: ViewArray, row: int = 0) -> "Position":
        """The position of one row of `view_records`."""
        return cls(view_records[row : row + 1])

    @property
    def view(self) -> ViewRecord:
        return self.record[0]

    @property
    def viewer(self) -> int:
        return int(self.record["seat"][0])

    @property
    def dealer(self) -> int:
        return int(self.record["dealer"][0])

    @property
    def discard(self) -> int:
        """The card that the viewer discarded as the dealer, or NONE."""
        return int(self.record["discard"][0])

    @property
    def seed(self) -> int:
        return int(self.record["seed"][0])

    def action_of(self, move: int) -> int:
        """The action of the history's move number `move`, or NONE for the discard."""
        return int(self.record["move_action"][0, move])
