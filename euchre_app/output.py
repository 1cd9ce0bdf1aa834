"""Results go to stdout and progress to stderr. Users' text is never read as markup."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from typing import Any, TypeVar

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from euchre_env._support.text import printable
from euchre_env.errors import EuchreError
from euchre_evaluation.matches.provenance import Result

_PIPED_WIDTH = 200

R = TypeVar("R", bound=Result)
Update = Callable[..., None]  # takes the share done, and optionally a new label


def say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n")


def tell(line: str) -> None:
    """A remark on stderr. That nobody reads it is no reason to stop the work."""
    with suppress(OSError):
        print(printable(line), file=sys.stderr, flush=True)


def deliver(show: Callable[[], object], saves: Iterable[Callable[[], object]]) -> None:
    """Write each file and then show the result, whichever of them fail; then name the failures."""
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
            sys.stdout.flush()
        finally:
            if failures:
                raise EuchreError("\n".join(failures))


def report(
    result: R, show: Callable[[R], None], as_json: bool, saves: Iterable[Callable[[], object]] = ()
) -> None:
    deliver(lambda: print_json(result.to_dict()) if as_json else show(result), saves)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*map(printable, header), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(printable, row))
    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


@contextmanager
def progress_bar(label: str) -> Iterator[Update]:
    """Meanwhile, whatever a user's agent prints goes to stderr, and leaves the result clean."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True)
    with redirect_stdout(sys.stderr), bar if console.is_terminal else nullcontext():
        task = bar.add_task(printable(label), total=1)
        yield lambda share, label=None: bar.update(task, completed=share, description=label)


def signed(value: float, interval: Sequence[float], digits: int = 3) -> str:
    low, high = interval
    return f"{value:+.{digits}f} [{low:+.{digits}f}, {high:+.{digits}f}]"


def percent(value: float | None, interval: Sequence[float] | None) -> str:
    if value is None or interval is None:
        return "-"
    return f"{value:.2%} [{interval[0]:.2%}, {interval[1]:.2%}]"
