"""The `euchre` command: its subcommands, and how errors and signals become exit statuses.

Only a command's result goes to stdout. Progress goes to stderr, and so does anything that your own
agent, network or reward prints, even from C or from a child process. A command exits with 2 for bad
input, and with 130 after Ctrl-C or SIGTERM.

Output files are checked before the work starts:

- An output never replaces an input, another output or a file of another kind. A file is of the same
  kind if it has the same ending (such as `.csv` or `.html`), begins like a file that we write, or
  is empty. For a symbolic link, the file that it leads to counts.
- No command replaces a record or a file of tuned parameters.
- A file appears whole or not at all. If one output fails, as on a full disk or a closed pipe, the
  work goes on and the others are still written. The command then exits with 2.
- Only one command at a time can use a run, a sweep, a dataset or a file of results.
"""

import atexit
import gc
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import typer

from euchre_app.commands import experiments, learning, matches, players, rankings
from euchre_app.options import BAD_INPUT, INTERRUPTED, Interrupted

_RESEND_SECONDS = 0.1
_SHUTDOWN_SECONDS = 2

app = typer.Typer(
    help="Reinforcement learning on euchre: train agents, rate them in duplicate, and play them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _add_command(name: str, function: Callable[..., None]) -> None:
    # Without a short help of its own, a command's summary is cut off in the list of commands.
    summary = (function.__doc__ or "").partition("\n")[0]
    app.command(name, short_help=summary)(function)


for command in (
    learning.demo,
    matches.verify,
    matches.evaluate,
    rankings.benchmark,
    learning.train,
    experiments.sweep,
    experiments.dataset,
    experiments.export,
    matches.stats,
    learning.tune,
    rankings.tournament,
    learning.exploit,
    players.advise,
    players.chart,
    players.review,
    players.play,
    players.serve,
):
    _add_command(command.__name__, command)
_add_command("compile", experiments.compile_everything)


def main() -> None:
    """Run the command line. Bad input exits with status 2, and Ctrl-C or SIGTERM with 130."""
    _collect_garbage_rarely()
    _set_up_output()
    try:
        _run_interruptibly()
    except Interrupted:
        print("Interrupted. Files that were already there are unchanged.", file=sys.stderr)
        _limit_shutdown()
        sys.exit(INTERRUPTED)
    except ModuleNotFoundError as error:
        # Torch is by far the largest dependency, and the README shows how to install without it.
        if error.name != "torch":
            raise
        print("error: this needs torch, which is missing: pip install torch", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except (ValueError, OSError) as error:
        from euchre_env.errors import EuchreError

        if not isinstance(error, EuchreError | OSError):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)


def _collect_garbage_rarely() -> None:
    """Imports make many lasting objects, and scanning them would take a tenth of the start-up."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _set_up_output() -> None:
    if sys.stderr is None:  # It was closed, and some libraries cannot be imported without it.
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115 - it stays open until the exit
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks is no reason to stop.
        sys.stdout.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(_PrintableFormatter())
    logger = logging.getLogger("euchre")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)


class _PrintableFormatter(logging.Formatter):
    """Removes control characters from log lines, which may quote a user's files."""

    def format(self, record: logging.LogRecord) -> str:
        from euchre_env.text import printable_lines

        return printable_lines(super().format(record))


def _run_interruptibly() -> None:
    """Run the subcommand, and raise `Interrupted` on Ctrl-C or SIGTERM."""
    signalled = False

    def interrupt(*_: object) -> None:
        nonlocal signalled
        signalled = True
        raise Interrupted

    sys.unraisablehook = _resend_discarded_interrupt
    _handle_signals_with(interrupt)
    try:
        app(prog_name="euchre")
    except Exception:
        # Some libraries replace any exception with their own, such as an ImportError.
        if signalled:
            raise Interrupted from None
        raise
    finally:
        # An exception raised while Python shuts down would only print a traceback.
        _handle_signals_with(lambda *_: os._exit(INTERRUPTED))


def _limit_shutdown() -> None:
    """Python waits for its threads before it exits, and one of them may be in a long compile."""
    timer = threading.Timer(_SHUTDOWN_SECONDS, os._exit, [INTERRUPTED])
    timer.daemon = True
    timer.start()


def _handle_signals_with(handler: Callable[..., None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _resend_discarded_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python discards an exception raised in a finalizer, so send the signal again after it."""
    if isinstance(unraisable.exc_value, Interrupted | KeyboardInterrupt):
        threading.Timer(_RESEND_SECONDS, _send_ctrl_c).start()
    else:
        sys.__unraisablehook__(unraisable)


def _send_ctrl_c() -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        # `raise_signal` would signal this thread, and leave a waiting main thread asleep.
        os.kill(os.getpid(), signal.SIGINT)
