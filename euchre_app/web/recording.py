"""Saving a game from the browser table, in a file that no other game has."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from euchre_env._support.files import check_output_folder
from euchre_env.errors import EuchreError
from euchre_env.records import record_files, write_record
from euchre_env.table import Table


class RecordFile:
    """The file of one game. `destination` is a folder, or the name of an `.egn` file.

    Several tables may record to one destination. Each claims a name by creating the file
    exclusively, and replaces that file only while it holds what this table last wrote.
    """

    def __init__(self, destination: Path) -> None:
        names_a_file = destination.suffix.lower() == ".egn"
        self._first_choice = destination if names_a_file else destination / "game.egn"
        self._path: Path | None = None
        self._saved_content: bytes | None = None

    def check_writable(self) -> None:
        """Raise now if saving is bound to fail."""
        path = next(self._unused_paths())
        check_output_folder(path.parent, path.name)

    def save(self, hands: Sequence[Table], players: Sequence[str], title: str) -> None:
        """Write all the hands so far, so that a failed save is made up for by the next."""
        if self._path is None or not self._holds_last_save(self._path):
            self._path = self._claim_path()
        try:
            write_record(self._path, hands, players, title)
        finally:
            self._saved_content = _content(self._path)
            if self._saved_content == b"":  # The save failed, and left the claim's empty file.
                with suppress(OSError):
                    self._path.unlink()

    def _holds_last_save(self, path: Path) -> bool:
        return bool(self._saved_content) and _content(path) == self._saved_content

    def _claim_path(self) -> Path:
        try:
            self._first_choice.parent.mkdir(exist_ok=True)
            return next(path for path in self._unused_paths() if _create(path))
        except OSError as error:
            raise EuchreError(f"cannot write {error.filename}: {error.strerror}") from None

    def _unused_paths(self) -> Iterator[Path]:
        """Yield those of game.egn, game-2.egn and so on that hold no part of a record."""
        first = self._first_choice
        for number in count(1):
            path = first if number == 1 else first.with_stem(f"{first.stem}-{number}")
            if not any(os.path.lexists(part) for part in record_files(path)):
                yield path


def _create(path: Path) -> bool:
    """Create an empty file, and return False if another process has just done so."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _content(path: Path) -> bytes | None:
    """Return a file's bytes, or None if it is missing or cannot be read."""
    try:
        return path.read_bytes()
    except OSError:
        return None
