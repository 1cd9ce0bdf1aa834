"""Writing the files of finished work, so that a failure to write one loses nothing else."""

from collections.abc import Callable, Iterable
from typing import Any

from euchre_env.errors import EuchreError


class OutputError(EuchreError):
    """The work is finished, but a file could not be written. `result` is the work's result."""

    result: Any = None


def write_all(writes: Iterable[Callable[[], object]], result: object = None) -> None:
    """Call every one of `writes`, and then raise one `OutputError` for all those that failed."""
    failures = []
    for write in writes:
        try:
            write()
        except (EuchreError, OSError) as error:
            failures.append(str(error))
    if failures:
        failure = OutputError("\n".join(failures))
        failure.result = result
        raise failure
