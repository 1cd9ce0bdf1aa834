"""Printing for the commands: results go to stdout, and everything else to stderr.

Text from users is never read as markup or as control characters. Rich is imported only where it is
used, because `serve` and `--json` should start quickly.
"""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Protocol, TextIO, TypeVar

from euchre_env._support.outputs import OutputError, write_all
from euchre_env.render.report import Report, report_text
from euchre_env.text import PROGRESS_BAR_VARIABLE, printable

_reserved_stdout: TextIO | None = None


class Printable(Protocol):
    """A command's result."""

    def report(self) -> Report: ...

    def to_dict(self) -> dict[str, Any]: ...


R = TypeVar("R", bound=Printable)


class UpdateProgress(Protocol):
    """Moves a progress bar to the fraction of the work that is done, and may change its label."""

    def __call__(self, fraction: float, label: str | None = None, /) -> None: ...


def reserve_stdout() -> None:
    """Keep stdout for `result_stream`, and send all else that is written to it to stderr.

    A command calls this, or opens a `progress_bar`, before it loads a user's code. It redirects the
    file descriptor, so it covers C libraries and child processes too. It is never undone, because
    C's buffers are flushed only when the process exits.
    """
    global _reserved_stdout
    stdout = sys.stdout
    # A caller that has replaced `sys.stdout` shares this process, and keeps its descriptors.
    if _reserved_stdout or stdout is not sys.__stdout__ or not isinstance(stdout, io.TextIOWrapper):
        return
    stdout.reconfigure(line_buffering=True)  # This also flushes what has been printed so far.
    duplicate = os.dup(stdout.fileno())
    os.dup2(sys.stderr.fileno(), stdout.fileno())
    _reserved_stdout = os.fdopen(
        duplicate, "w", encoding=stdout.encoding, errors=stdout.errors, closefd=False
    )


def result_stream() -> TextIO:
    """Return the stream that leads to the stdout that the command was started with."""
    return _reserved_stdout or sys.stdout


def say(*lines: str) -> None:
    """Print lines of the result."""
    print(*map(printable, lines), sep="\n", file=result_stream(), flush=True)


def show(report: Report) -> None:
    """Print a report, with its tables as wide as the terminal if there is one."""
    stream = result_stream()
    width = os.get_terminal_size(stream.fileno()).columns if stream.isatty() else None
    print(report_text(report, width), file=stream, flush=True)


def tell(line: str) -> None:
    """Print a remark on stderr. A closed pipe is no reason to stop the work, so it is ignored."""
    with suppress(OSError):
        print(printable(line), file=sys.stderr, flush=True)


def deliver(show_result: Callable[[], object], saves: Iterable[Callable[[], object]]) -> None:
    """Write each output file and then show the result.

    A step that fails does not stop the others. One error at the end names every failed file.
    """
    try:
        write_all(saves)
    except BaseException:
        # A closed pipe must not hide that a file is missing.
        with suppress(OSError):
            show_result()
        raise
    show_result()


def report(result: Printable, as_json: bool, saves: Iterable[Callable[[], object]] = ()) -> None:
    """Write the output files, and then print `result` as JSON or as text."""
    deliver(lambda: print_json(result.to_dict()) if as_json else show(result.report()), saves)


def run(
    label: str, work: Callable[..., R], as_json: bool, saves: Iterable[Callable[[R], object]] = ()
) -> R:
    """Call `work(progress=...)` under a progress bar, and `report` its result.

    The result is reported even if the work could not write a file of its own.
    """
    failed_writes = []
    with progress_bar(label) as progress:
        try:
            result = work(progress=progress)
        except OutputError as error:
            result = error.result
            failed_writes.append(partial(_raise, error))
    report(result, as_json, [*failed_writes, *(partial(save, result) for save in saves)])
    return result


def _raise(error: Exception) -> None:
    raise error


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False), file=result_stream(), flush=True)


@contextmanager
def progress_bar(label: str) -> Iterator[UpdateProgress]:
    """Show a bar on stderr if that is a terminal. This also calls `reserve_stdout`."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeRemainingColumn

    reserve_stdout()
    console = Console(stderr=True)
    label_column = TextColumn("{task.description}", markup=False)
    columns = (SpinnerColumn("line"), label_column, BarColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=console, transient=True)
    task = bar.add_task(printable(label), total=1)

    def update(fraction: float, label: str | None = None) -> None:
        bar.update(task, completed=fraction, description=label)

    if not console.is_terminal:
        yield update
        return
    os.environ[PROGRESS_BAR_VARIABLE] = "1"
    try:
        with bar:
            yield update
    finally:
        os.environ.pop(PROGRESS_BAR_VARIABLE, None)
