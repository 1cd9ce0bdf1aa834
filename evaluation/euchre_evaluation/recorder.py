"""Keeping a match's games as records."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from euchre_env._support.files import check_output, check_output_folder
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
        self.path, self.players = Path(path), players
        self._one_file, self._written = self.path.suffix.lower() == ".egn", 0
        check_recordable(rules)
        if self._one_file:
            for file in record_files(self.path):
                check_output(file)
        elif self.path.is_dir() and any(self.path.iterdir()):
            raise EuchreError(f"{self.path} is not empty: choose a new folder")
        else:
            check_output_folder(self.path, "deal.egn")

    def check_room(self, games: int | None, hands: int | None) -> None:
        """Refuse a match that would make too many files."""
        if not self._one_file and TEAMS * board_count(games, hands) > MAX_FILES:
            raise EuchreError(f"at most {MAX_FILES:,} games or single hands can be recorded")

    def see(self, boards: Boards) -> None:
        states, rows, tables = boards.every_hand
        starts = np.flatnonzero(states["hand_number"] == 0)
        for start, hands in zip(starts, np.split(states, starts[1:]), strict=True):
            self._write(f"deal-{boards.first + rows[start]}", tables[start], hands)

    def write_hands(self, costliest: Sequence[tuple[CostlyHand, Array]]) -> None:
        """Write `Breakdown.costliest_hands`, a file for each hand and table."""
        for hand, states in costliest:
            for table in range(TEAMS):
                self._write(f"deal-{hand.deal}-hand-{hand.hand}", table, states[table : table + 1])

    def _write(self, name: str, table: int, states: Array) -> None:
        if self._one_file and self._written:
            return
        name = f"{name}-table-{table + 1}"
        if not self._one_file:
            self.path.mkdir(exist_ok=True)
        roles = zip(SEATING[table], SEAT_NAMES, strict=True)
        write_record(
            self.path if self._one_file else self.path / f"{name}.egn",
            [Table.from_state(state) for state in states],
            [f"{self.players[role]} ({seat})" for role, seat in roles],
            title=name,
        )
        self._written += 1
