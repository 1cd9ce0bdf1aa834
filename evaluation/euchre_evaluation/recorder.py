"""Writing a match's games as records in Euchre Game Notation."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from euchre_env._support.files import check_output, check_output_folder
from euchre_env._support.locks import LOCK_NAME, is_empty_folder, locked_folder
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEAT_NAMES, TEAMS, Array
from euchre_env.errors import EuchreError
from euchre_env.records import check_recordable, record_files, write_record
from euchre_env.table import Table
from euchre_evaluation.matches.breakdown import CostlyHand
from euchre_evaluation.matches.duplicate import SEATING, Boards
from euchre_evaluation.matches.match import Watcher, board_count

MAX_FILES = 10_000


class Recorder(Watcher):
    """Writes a file for each game into a new folder, or only the first game to a `.egn` path.

    `players` are the names of A, B, A's partner and B's partner.
    """

    needs_hands = True

    def __init__(
        self, path: str | Path, players: Sequence[str], rules: Rules = DEFAULT_RULES
    ) -> None:
        self.path = Path(path)
        self.players = players
        self.single_file = self.path.suffix.lower() == ".egn"
        self._has_written = False
        check_recordable(rules)
        if self.single_file:
            for file in record_files(self.path):
                check_output(file)
        else:
            check_output_folder(self.path, "deal.egn")
            self._check_empty()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Create the folder, and keep every other command out of it during a `with` block."""
        if self.single_file:
            yield
            return
        with locked_folder(self.path):
            self._check_empty()
            yield
        # Programs read a folder of records by listing it, so it should hold nothing else. The lock
        # is no longer needed, since commands refuse a folder that is not empty.
        if self._has_written:
            with suppress(OSError):
                (self.path / LOCK_NAME).unlink()

    def check_room(self, games: int | None, hands: int | None) -> None:
        """Refuse a match of so many `games` or `hands` if it would make too many files."""
        files = TEAMS * board_count(games, hands)
        if not self.single_file and files > MAX_FILES:
            unit = "games" if hands is None else "hands"
            raise EuchreError(
                f"a folder takes the records of at most {MAX_FILES:,} games or single hands: give "
                f"--{unit} {MAX_FILES} or fewer, or record only the first into a .egn file"
            )

    def see(self, boards: Boards) -> None:
        states, rows, tables = boards.every_hand
        game_starts = np.flatnonzero(states["hand_number"] == 0)
        games = np.split(states, game_starts[1:])
        for start, game in zip(game_starts, games, strict=True):
            self._write(f"deal-{boards.first + rows[start]}", tables[start], game)

    def write_hands(self, costliest: Sequence[tuple[CostlyHand, Array]]) -> None:
        """Write the hands of `Breakdown.costliest_hands`, one file for each hand and table."""
        for hand, states in costliest:
            for table in range(TEAMS):
                self._write(f"deal-{hand.deal}-hand-{hand.hand}", table, states[table : table + 1])

    def _check_empty(self) -> None:
        if not is_empty_folder(self.path):
            raise EuchreError(f"{self.path} is not empty: choose a new folder")

    def _write(self, board_name: str, table: int, states: Array) -> None:
        if self.single_file and self._has_written:
            return
        title = f"{board_name}-table-{table + 1}"
        if self.single_file:
            file = self.path
        else:
            self.path.mkdir(exist_ok=True)
            file = self.path / f"{title}.egn"
        hands = [Table.from_state(state) for state in states]
        seating = zip(SEATING[table], SEAT_NAMES, strict=True)
        players = [f"{self.players[role]} ({seat})" for role, seat in seating]
        write_record(file, hands, players, title=title)
        self._has_written = True
