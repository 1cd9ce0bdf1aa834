"""Reading users' files with a limit, and writing them whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from euchre_env.errors import EuchreError

SCRATCH_SUFFIX = ".partial"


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
    content = read_bytes(path, limit)
    try:
        return json.loads(content)
    except RecursionError:
        raise EuchreError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise EuchreError(f"{path} is cut off or is not JSON: {error}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only if the block finishes."""
    if path.is_dir():
        raise EuchreError(f"cannot write {path}: it is a folder")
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
