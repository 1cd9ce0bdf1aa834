"""The command-line options, exit statuses and argument parsing that several commands share."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option

_SEED_HELP = "Decides the deals and the agents' random choices."

Seed = Annotated[int, Option(help=_SEED_HELP)]
FreshSeed = Annotated[int | None, Option(help=_SEED_HELP, show_default="random")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
RuleSettings = Annotated[
    list[str] | None, Option("--rule", metavar="NAME=VALUE", help="A house rule; repeatable.")
]
Threads = Annotated[int | None, Option(help="The number of cores to use.", show_default="all")]
Timeout = Annotated[float, Option(help="The seconds that your own agent has for one answer.")]
Games = Annotated[int | None, Option(help="Play this many games, counting both duplicate tables.")]
Hands = Annotated[
    int | None, Option(help="Play this many single hands at 0-0 instead, counting both tables.")
]
Minutes = Annotated[float | None, Option(help="Train for this long.")]
TrainingHands = Annotated[int | None, Option(help="Train on this many hands.")]
ConfigFile = Annotated[Path | None, Option(help="A TOML file of training settings.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A training setting; repeatable.")
]
KeepEvery = Annotated[int | None, Option(metavar="HANDS", help="Keep a snapshot this often.")]

TIMEOUT = 15.0  # The default of `--timeout`, in seconds.

# These are exit statuses. Shells report 130 for a program that Ctrl-C has stopped.
BAD_INPUT = 2
INTERRUPTED = 130

# A word is text in quotes, or a run of characters up to a space, a quote or an equals sign.
_WORD = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s"'=]+)""")


class Interrupted(BaseException):
    """Raised for Ctrl-C and SIGTERM, so that files and processes are cleaned up on the way out."""


def possible_paths(*specs: str | None) -> list[str]:
    """List every part of the agents' specs that may name a file, so that no output replaces it.

    The parts are the whole spec, what follows its first colon, and each word of those two. Each
    also counts without a temperature, as in `FILE@0.2`.
    """
    texts = []
    for spec in specs:
        if spec:
            _, _, after_colon = spec.partition(":")
            texts += [spec, after_colon]
    words = []
    for text in texts:
        for single_quoted, double_quoted, unquoted in _WORD.findall(text):
            words.append(single_quoted or double_quoted or unquoted)
    parts = texts + words
    return parts + [part.rpartition("@")[0] for part in parts if "@" in part]


def split_specs(text: str) -> list[str]:
    """Split a list of specs at its commas. A command or an existing path is never split."""
    is_command = text.strip().lower().startswith("exec:")
    # Path's method raises for some texts.
    if is_command or any(map(os.path.exists, _paths_in_spec(text))):
        return [text]
    specs = [spec.strip() for spec in text.split(",") if spec.strip()]
    return specs or [text]


def _paths_in_spec(text: str) -> list[str]:
    """The text itself, and the file in `PATH.py:NAME`, `heuristic:PATH` or `PATH@T`."""
    paths = [text, text.rpartition(":")[0], text.partition(":")[2], text.rpartition("@")[0]]
    return [os.path.expanduser(path) for path in paths if "," in path]  # noqa: PTH111


def parse_pool(text: str) -> list[str] | dict[Any, Any]:
    """Read one spec, specs with commas between them, or a TOML list or table of weights."""
    if not text.lstrip().startswith(("{", "[")) or os.path.exists(text):  # noqa: PTH110
        return split_specs(text)
    pool = parse_toml_value(text)
    if not all(isinstance(member, str) for member in pool):
        from euchre_env import EuchreError

        raise EuchreError(f"the members of the pool {text[:60]!r} must be specs in quotes")
    return pool  # type: ignore[no-any-return]


def parse_toml_value(text: str) -> Any:
    import tomllib

    from euchre_env import EuchreError

    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError) as error:
        raise EuchreError(f"{text[:60]!r} is not a table or a list of TOML: {error}") from None
