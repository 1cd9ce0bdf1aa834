"""Writing a match's games as records in Euchre Game Notation."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from euchre_env._support.files import check_output, check_output_folder
from euchre_env._support.locks import is_empty_folder, lock_path, locked_file, locked_folder
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import SEAT_NAMES, TEAMS
from euchre_env.errors import EuchreError
from euchre_env.table import Table
from euchre_evaluation.matches.boards import Boards, Watcher
from euchre_evaluation.matches.match import SEATING, Size
from euchre_evaluation.watchers.breakdown import CostlyHand

MAX_FILES = 10_000


class Recorder(Watcher):
    """Writes a file for each game into a new folder, or only the first game to a `.egn` path.

    `players` are the names of A, B, A's partner and B's partner.
    """

    needs_hands = True

    def __init__(
        self, path: str | Path, players: Sequence[str], rules: Rules = DEFAULT_RULES
    ) -> None:
        # The notation is slow to import, and most matches are not recorded.
        from euchre_env.records import check_recordable, record_files

        self.path = Path(path)
        self.players = players
        self.single_file = self.path.suffix.lower() == ".egn"
        self._single_file_parts = record_files(self.path)
        self._has_written = False
        check_recordable(rules)
        self._check_unused()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other command from the file or the folder during a `with` block."""
        with locked_file(self.path) if self.single_file else locked_folder(self.path):
            self._check_unused()
            yield
        # Programs read a folder of records by listing it, so it should hold nothing else. The lock
        # is no longer needed, since commands refuse a path that has records.
        if self._has_written:
            with suppress(OSError):
                lock_path(self.path).unlink()

    def check_room(self, games: int | None, hands: int | None) -> None:
        """Refuse a match of so many `games` or `hands` if it would make too many files."""
        size = Size.of(games, hands)
        if not self.single_file and size.count > MAX_FILES:
            raise EuchreError(
                f"a folder takes the records of at most {MAX_FILES:,} games or single hands: give "
                f"--{size.unit} {MAX_FILES} or fewer, or record only the first into a .egn file"
            )

    def see(self, boards: Boards) -> None:
        states, rows, tables = boards.every_hand
        game_starts = np.flatnonzero(states["hand_number"] == 0)
        for start, stop in pairwise([*game_starts, len(states)]):
            self._write(f"deal-{boards.first + rows[start]}", tables[start], states[start:stop])

    def write_hands(self, costliest: Sequence[tuple[CostlyHand, StateArray]]) -> None:
        """Write the hands of `Breakdown.costliest_hands`, one file for each hand and table."""
        for hand, states in costliest:
            for table in range(TEAMS):
                self._write(f"deal-{hand.deal}-hand-{hand.hand}", table, states[table : table + 1])

    def _check_unused(self) -> None:
        if self.single_file:
            for file in self._single_file_parts:
                check_output(file)
            return
        check_output_folder(self.path, "deal.egn")
        if not is_empty_folder(self.path):
            raise EuchreError(f"{self.path} is not empty: choose a new folder")

    def _write(self, board_name: str, table: int, states: StateArray) -> None:
        from euchre_env.records import write_record

        if self.single_file and self._has_written:
            return
        title = f"{board_name}-table-{table + 1}"
        if self.single_file:
            # `write_record` would replace a record that has appeared since the match began.
            self._check_unused()
            file = self.path
        else:
            self.path.mkdir(exist_ok=True)
            file = self.path / f"{title}.egn"
        hands = [Table.from_state(state) for state in states]
        seating = zip(SEATING[table], SEAT_NAMES, strict=True)
        players = [f"{self.players[role]} ({seat})" for role, seat in seating]
        write_record(file, hands, players, title=title)
        self._has_written = True
