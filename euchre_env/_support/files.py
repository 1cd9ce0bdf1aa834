"""Reading users' files with a limit, and writing them whole or not at all."""

import io
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from euchre_env.errors import EuchreError

SCRATCH_SUFFIX = ".partial"
MAX_DEPTH = 32  # of JSON
_CHUNK_BYTES = 1 << 20


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file or a stream of at most `limit` bytes."""
    too_large = EuchreError(f"{path} is larger than the limit of {limit:,} bytes")
    content = io.BytesIO()
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise too_large
            # A stream has no size to check, and `read(limit)` would allocate the whole limit.
            while chunk := file.read(_CHUNK_BYTES):
                content.write(chunk)
                if content.tell() > limit:
                    raise too_large
    except OSError as error:
        raise EuchreError(f"cannot read {path}: {error.strerror}") from None
    return content.getvalue()


def read_json(path: Path, limit: int) -> Any:
    return parse_json(read_bytes(path, limit), str(path))


def parse_json(content: str | bytes, source: str) -> Any:
    """Bytes may be UTF-8, with or without a byte order mark, UTF-16 or UTF-32."""
    too_deep = EuchreError(f"{source} is nested deeper than the limit of {MAX_DEPTH} levels")
    try:
        document = json.loads(content, object_pairs_hook=_without_repeats, parse_float=_number)
    except RecursionError:
        raise too_deep from None
    except UnicodeDecodeError as error:
        raise EuchreError(f"{source} is not Unicode text; save it as UTF-8 ({error})") from None
    except ValueError as error:
        raise EuchreError(f"{source} is cut off or is not JSON: {error}") from None
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        lists = [item for item in level if type(item) is list]
        level = list(chain(*lists, *[item.values() for item in level if type(item) is dict]))
        if not level:
            return document
    raise too_deep


def _number(text: str) -> int | float:
    """JSON does not tell 4.0 from 4."""
    return int(float(text)) if float(text).is_integer() else float(text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    for key, value in pairs:
        if fields[key] is not value and fields[key] != value:  # NaN differs from itself
            raise ValueError(f"the key {key[:40]!r} is given twice")
    return fields


@dataclass(frozen=True)
class OutputKind:
    """A kind of output. A file is of it by its ending, or by how we begin such files."""

    name: str
    ending: str | None
    start: bytes = b""  # none, if the ending is required

    def holds(self, path: Path) -> bool:
        if path.suffix.lower() == self.ending:
            return True
        with path.open("rb") as file:
            found = file.read(len(self.start) or 1)
        return found in (self.start, b"")  # an empty file holds nothing to lose


def check_output(path: Path, replaces: OutputKind | None = None) -> None:
    """Fail now, rather than after the work whose result is to go there.

    An output replaces only a file of the kind `replaces`, and without one no file at all.
    """
    with _scratch_for(path) as (_, target):
        # A write replaces the target of a link, so the link's own name says nothing.
        if not target.exists():
            return
        if replaces is None:
            raise EuchreError(f"{path} exists already: choose another name")
        if not replaces.holds(target):
            found = f"leads to {target}, which" if path.is_symlink() else "exists and"
            raise EuchreError(f"{path} {found} is not {replaces.name}: choose another name")
        if not os.access(target, os.W_OK):
            raise EuchreError(f"cannot write {path}: it is read-only")


def check_output_folder(folder: Path, name: str) -> None:
    """`folder` can be made, or is there and takes new files such as `name`."""
    if folder.is_dir():
        with _scratch_for(folder / name):
            return
    if folder.exists():
        raise EuchreError(f"{folder} exists and is not a folder: choose another name")
    check_output(folder)


def check_apart(outputs: Iterable[Path | None], inputs: Iterable[str | Path]) -> None:
    """No output may be an input or another output, under whatever name."""
    taken = [(Path(name), "an input") for name in inputs if os.path.isfile(name)]  # noqa: PTH113 - never raises
    for path in filter(None, outputs):
        for other, role in taken:
            linked = path.exists() and other.exists() and path.samefile(other)
            if linked or os.path.realpath(path) == os.path.realpath(other):
                raise EuchreError(f"{path} is also {role}: choose another name")
        taken.append((path, "another output"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only if the block finishes."""
    with _scratch_for(path) as (scratch, target):
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(target)


@contextmanager
def _scratch_for(path: Path) -> Iterator[tuple[Path, Path]]:
    """An empty file beside the one that `path` leads to, and that one: a link stays a link."""
    try:
        target = Path(os.path.realpath(path))
        # Either can exist without the other: /dev/stdout on a pipe, and `missing/../file`.
        for name in (path, target):
            if name.exists() and not name.is_file():
                problem = "a folder" if name.is_dir() else "not a plain file"
                raise EuchreError(f"cannot write {path}: it is {problem}")
        if not target.parent.is_dir():
            raise EuchreError(f"cannot write {path}: there is no folder {target.parent}")
        scratch = target.with_name(f".{target.name}.{os.getpid()}{SCRATCH_SUFFIX}")
        scratch.touch()
        try:
            yield scratch, target
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise EuchreError(f"cannot write {path}: {error.strerror}") from None


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
