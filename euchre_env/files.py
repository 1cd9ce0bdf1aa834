"""Reading users' files with a limit, and writing them whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from euchre_env.errors import EuchreError

SCRATCH_SUFFIX = ".partial"
MAX_DEPTH = 32  # of JSON


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise EuchreError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > limit:
        raise EuchreError(f"{path} is larger than the limit of {limit:,} bytes")
    return content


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
        containers = (
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        )
        level = list(chain.from_iterable(containers))
    if level:
        raise too_deep
    return document


def _number(text: str) -> int | float:
    """JSON does not tell 4.0 from 4."""
    return int(float(text)) if float(text).is_integer() else float(text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    for key, value in pairs:
        if fields[key] is not value and fields[key] != value:  # NaN differs from itself
            raise ValueError(f"the key {key[:40]!r} is given twice")
    return fields


def check_writable(path: Path) -> None:
    """Fail now, rather than after the work whose result is to go there."""
    if path.is_dir():
        raise EuchreError(f"cannot write {path}: it is a folder")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise EuchreError(f"cannot write {path}: {path.parent} is no folder that you can write to")


def check_new(path: Path) -> None:
    check_writable(path)
    if path.exists():
        raise EuchreError(f"{path} exists already: choose another name")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only if the block finishes."""
    check_writable(path)
    if path.exists() and not path.is_file():
        raise EuchreError(f"cannot write {path}: it is not a plain file")
    path = path.resolve()  # a link stays a link
    scratch = path.with_name(f".{path.name}.{os.getpid()}{SCRATCH_SUFFIX}")
    try:
        scratch.touch()
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise EuchreError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if scratch.exists():
            scratch.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
