"""Writing a match's results as CSV, with one row for each board."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from euchre_env._support.files import OutputKind, check_output, replacing
from euchre_evaluation.matches.boards import WON, Boards, Watcher
from euchre_evaluation.watchers.deferred import deferring_failure

COLUMNS = ("deal", "points_1", "points_2", "hands_1", "hands_2")
GAME_COLUMNS = ("won_1", "won_2")
PER_DEAL_CSV = OutputKind("a CSV file", ".csv", ",".join(COLUMNS).encode())


class _CsvRows(Watcher):
    def __init__(self, file: TextIO) -> None:
        self._writer = csv.writer(file)

    def see(self, boards: Boards) -> None:
        header = list(COLUMNS)
        columns = [boards.numbers, *boards.points.T, *boards.hands.T]
        if boards.whole_games:
            header.extend(GAME_COLUMNS)
            columns.extend(boards.half_wins.T / WON)
        if boards.first == 0:
            self._writer.writerow(header)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        self._writer.writerows(rows)


@contextmanager
def per_deal_csv(path: Path) -> Iterator[Watcher]:
    """Give a watcher that writes one row for each deal. `path` appears only if the match finishes.

    The columns are `deal`, A's net points at tables 1 and 2 (`points_1`, `points_2`), the hands
    played (`hands_1`, `hands_2`) and, for whole games, whether A won (`won_1`, `won_2`).

    A failure to write is raised as the block ends, so that the match's result is not lost.
    """
    path = Path(path)
    check_output(path, PER_DEAL_CSV)
    with (
        replacing(path) as scratch,
        scratch.open("w", newline="") as file,
        deferring_failure(_CsvRows(file)) as watcher,
    ):
        yield watcher
