"""The lock that a command holds on the folder or the file that it writes."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from euchre_env._support.files import SCRATCH_SUFFIX
from euchre_env.errors import EuchreError

LOCK_NAME = ".lock"


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Create `folder` if it is missing, and keep every other command out of it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise EuchreError(f"cannot write to {folder}: {error.strerror}") from None
    with _locked(folder):
        yield


def locked_file(path: Path) -> AbstractContextManager[None]:
    """Keep every other command from the file at `path`, which need not exist yet."""
    return _locked(path)


def lock_path(owned: Path) -> Path:
    """The lock lies in a folder, or beside the real file, so that links to that file share it."""
    if owned.is_dir():
        return owned / LOCK_NAME
    target = owned.resolve()
    return target.with_name(f".{target.name}{LOCK_NAME}")


def is_empty_folder(folder: Path) -> bool:
    """Whether `folder` is missing, or holds at most a lock and half-written scratch files."""
    if not folder.exists():
        return True
    if not folder.is_dir():
        return False
    names = (path.name for path in folder.iterdir())
    return all(name == LOCK_NAME or name.endswith(SCRATCH_SUFFIX) for name in names)


@contextmanager
def _locked(owned: Path) -> Iterator[None]:
    """The operating system releases the lock when its process dies, so none is ever stale."""
    # This import is slow, and most commands take no lock.
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(lock_path(owned), timeout=0).acquire()
    except Timeout:
        raise EuchreError(f"another command is using {owned}: wait for it to end") from None
    except OSError as error:
        raise EuchreError(f"cannot write to {owned}: {error.strerror}") from None
    with lock:
        yield
