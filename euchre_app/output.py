"""Printing for the commands: results go to stdout, and everything else to stderr.

Text from users is never read as markup or as control characters. Rich is imported only where it is
used, because `serve` and `--json` should start quickly.
"""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, Protocol, TextIO, TypeVar

from euchre_env._support.text import printable
from euchre_env.errors import EuchreError

if TYPE_CHECKING:
    from euchre_evaluation.matches.provenance import Result

_PIPED_WIDTH = 200  # A table may be this many columns wide where stdout is not a terminal.

R = TypeVar("R", bound="Result")

_reserved_stdout: TextIO | None = None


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


def tell(line: str) -> None:
    """Print a remark on stderr. A closed pipe is no reason to stop the work, so it is ignored."""
    with suppress(OSError):
        print(printable(line), file=sys.stderr, flush=True)


def deliver(show: Callable[[], object], saves: Iterable[Callable[[], object]]) -> None:
    """Write each output file and then show the result.

    A step that fails does not stop the others. One error at the end names every failed file.
    """
    failures = []
    try:
        for save in saves:
            try:
                save()
            except (EuchreError, OSError) as error:
                failures.append(str(error))
    finally:
        try:
            show()
        finally:
            if failures:
                raise EuchreError("\n".join(failures))


def report(
    result: R, show: Callable[[R], None], as_json: bool, saves: Iterable[Callable[[], object]] = ()
) -> None:
    """Write the output files, and then print `result` as JSON or as `show` prints it."""

    def show_result() -> None:
        if as_json:
            print_json(result.to_dict())
        else:
            show(result)

    deliver(show_result, saves)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False), file=result_stream(), flush=True)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], piped_width: int = _PIPED_WIDTH
) -> None:
    """Print a table of the result. A cell that does not fit is wrapped, and never cut off."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*map(printable, header), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(printable, row))
    stream = result_stream()
    width = None if stream.isatty() else piped_width
    console = Console(file=stream, markup=False, emoji=False, highlight=False, width=width)
    console.print(table)


@contextmanager
def progress_bar(label: str) -> Iterator[UpdateProgress]:
    """Show a bar on stderr if that is a terminal. This also calls `reserve_stdout`."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    reserve_stdout()
    console = Console(stderr=True)
    label_column = TextColumn("{task.description}", markup=False)
    bar = Progress(
        label_column, BarColumn(), TimeRemainingColumn(), console=console, transient=True
    )
    task = bar.add_task(printable(label), total=1)

    def update(fraction: float, label: str | None = None) -> None:
        bar.update(task, completed=fraction, description=label)

    with bar if console.is_terminal else nullcontext():
        yield update


def signed(value: float, interval: Sequence[float], digits: int = 3) -> str:
    """Format an estimate and its interval, as in "+0.120 [+0.100, +0.140]"."""
    low, high = interval
    return f"{value:+.{digits}f} [{low:+.{digits}f}, {high:+.{digits}f}]"


def percent(value: float | None, interval: Sequence[float] | None) -> str:
    """Format a fraction and its interval, as in "97.10% [96.90%, 97.30%]". A missing one is "-"."""
    if value is None or interval is None:
        return "-"
    low, high = interval
    return f"{value:.2%} [{low:.2%}, {high:.2%}]"


def duration(seconds: float) -> str:
    """Format a time to two or three significant digits, as in "4.3 µs"."""
    units = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6))
    unit, size = next((pair for pair in units if seconds >= pair[1]), ("ns", 1e-9))
    count = seconds / size
    return f"{count:.1f} {unit}" if count < 10 else f"{count:.0f} {unit}"
