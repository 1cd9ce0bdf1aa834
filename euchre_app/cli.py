"""The `euchre` command."""

import atexit
import gc
import io
import logging
import signal
import sys

import typer

from euchre_app.commands import experiments, learning, matches, players
from euchre_app.options import BAD_INPUT, INTERRUPTED, Interrupted

app = typer.Typer(
    help="Reinforcement learning on euchre: train agents, rate them in duplicate, and play them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    learning.demo,
    matches.verify,
    matches.evaluate,
    learning.train,
    experiments.sweep,
    experiments.dataset,
    matches.stats,
    learning.tune,
    matches.tournament,
    learning.exploit,
    players.advise,
    players.chart,
    players.review,
    players.play,
    players.serve,
):
    app.command()(command)


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        from euchre_env._support.text import printable_lines

        return printable_lines(super().format(record))


def main() -> None:
    # Imports make many lasting objects, and collecting among them would take a tenth of a start.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot show is no reason to stop
        sys.stdout.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(_PrintableFormatter())
    logging.getLogger("euchre").addHandler(handler)
    logging.getLogger("euchre").setLevel(logging.INFO)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    try:
        app(prog_name="euchre")
    except Interrupted:
        print("Interrupted. Files that were already there are unchanged.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    except (ValueError, OSError) as error:
        from euchre_env.errors import EuchreError

        if not isinstance(error, EuchreError | OSError):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)


def _interrupt(*_: object) -> None:
    raise Interrupted
