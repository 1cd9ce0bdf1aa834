"""Safe file access: reads have a size limit, and writes are atomic and spare unrelated files."""

import io
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from euchre_env.errors import EuchreError

SCRATCH_SUFFIX = ".partial"
MAX_JSON_DEPTH = 32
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
    """Read and parse a JSON file of at most `limit` bytes."""
    return parse_json(read_bytes(path, limit), str(path))


def parse_json(content: str | bytes, source: str) -> Any:
    """Parse JSON, and refuse deep nesting and conflicting keys. Errors name `source`.

    Bytes may be UTF-8, with or without a byte order mark, UTF-16 or UTF-32.
    """
    too_deep = EuchreError(f"{source} is nested deeper than the limit of {MAX_JSON_DEPTH} levels")
    try:
        document = json.loads(content, object_pairs_hook=_parse_object, parse_float=_parse_number)
    except RecursionError:
        raise too_deep from None
    except UnicodeDecodeError as error:
        raise EuchreError(f"{source} is not Unicode text; save it as UTF-8 ({error})") from None
    except ValueError as error:
        raise EuchreError(f"{source} is cut off or is not JSON: {error}") from None
    if _is_too_deep(document):
        raise too_deep
    return document


def _is_too_deep(document: Any) -> bool:
    level = [document]
    for _ in range(MAX_JSON_DEPTH + 1):
        children: list[Any] = []
        for item in level:
            if type(item) is list:
                children.extend(item)
            elif type(item) is dict:
                children.extend(item.values())
        if not children:
            return False
        level = children
    return True


def _parse_number(text: str) -> int | float:
    """Read 4.0 as the integer 4, since JSON does not tell them apart."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _parse_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a key that is given twice with different values."""
    fields = dict(pairs)
    for key, value in pairs:
        # The identity test is for NaN, which is not equal to itself.
        if fields[key] is not value and fields[key] != value:
            raise ValueError(f"the key {key[:40]!r} is given twice")
    return fields


@dataclass(frozen=True)
class OutputKind:
    """A type of file that we write. An output may replace only a file of its own type."""

    name: str  # for messages, as in "an HTML page"
    ending: str | None  # the file extension, or None if the contents must decide
    start: bytes = b""  # the first bytes that we write, or empty if the extension must decide

    def matches(self, path: Path) -> bool:
        """Tell whether an existing file is of this type, by its extension or its first bytes."""
        if path.suffix.lower() == self.ending:
            return True
        with path.open("rb") as file:
            first_bytes = file.read(max(1, len(self.start)))
        is_empty = not first_bytes  # Replacing an empty file loses nothing.
        return is_empty or first_bytes == self.start


def check_output(path: Path, replaces: OutputKind | None = None) -> None:
    """Check that `path` can be written, before the work whose result is to go there.

    An existing file must be of the kind `replaces`. Without `replaces`, no file may exist.
    """
    with _scratch_for(path) as (_, target):
        # A write replaces the target of a link, so the link's own name says nothing.
        if not target.exists():
            return
        if replaces is None:
            raise EuchreError(f"{path} exists already: choose another name")
        if not replaces.matches(target):
            found = f"leads to {target}, which" if path.is_symlink() else "exists and"
            raise EuchreError(f"{path} {found} is not {replaces.name}: choose another name")
        if not os.access(target, os.W_OK):
            raise EuchreError(f"cannot write {path}: it is read-only")


def check_output_folder(folder: Path, name: str) -> None:
    """Check that `folder` can be created, or that it exists and can take a file called `name`."""
    if folder.is_dir():
        with _scratch_for(folder / name):
            return
    if folder.exists():
        raise EuchreError(f"{folder} exists and is not a folder: choose another name")
    check_output(folder)


def check_apart(outputs: Iterable[Path | None], inputs: Iterable[str | Path]) -> None:
    """Check that no output is also an input or another output, under any name.

    An input that names no file is ignored, and so is an output of None.
    """
    # Unlike `Path.is_file`, `os.path.isfile` accepts any text without raising.
    taken = [(Path(name), "an input") for name in inputs if os.path.isfile(name)]  # noqa: PTH113
    for path in outputs:
        if path is None:
            continue
        for other, role in taken:
            if _are_same_file(path, other):
                raise EuchreError(f"{path} is also {role}: choose another name")
        taken.append((path, "another output"))


def _are_same_file(first: Path, second: Path) -> bool:
    if os.path.realpath(first) == os.path.realpath(second):
        return True
    # Hard links, and names that differ in case on some file systems, have different real paths.
    return first.exists() and second.exists() and first.samefile(second)


def write_atomically(path: Path, content: bytes) -> None:
    """Write the whole of `content` to `path`, or leave `path` as it was."""
    with replacing(path) as scratch:
        scratch.write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file, which atomically replaces `path` if the block finishes."""
    with _scratch_for(path) as (scratch, target):
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(target)


@contextmanager
def _scratch_for(path: Path) -> Iterator[tuple[Path, Path]]:
    """Yield an empty scratch file, and beside it the target that `path` resolves to.

    Replacing the target instead of `path` keeps a link a link. The scratch file is removed at the
    end, and an `OSError` in the block becomes an error that names `path`.
    """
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
