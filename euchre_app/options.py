"""The options that several commands share."""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Option

Seed = Annotated[int, Option(help="Decides the deals and the agents' coin flips.")]
FreshSeed = Annotated[
    int | None,
    Option(help="Decides the deals and the agents' coin flips.", show_default="a fresh one"),
]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
RuleSettings = Annotated[
    list[str] | None, Option("--rule", metavar="NAME=VALUE", help="A house rule; repeatable.")
]
Threads = Annotated[int | None, Option(help="Cores to use.", show_default="all")]
Timeout = Annotated[float, Option(help="Seconds that your own agent may take over one answer.")]
Games = Annotated[int | None, Option(help="Whole games, counting both tables.")]
Hands = Annotated[int | None, Option(help="Single hands at 0-0 instead, counting both tables.")]
Minutes = Annotated[float | None, Option(help="Train for this long.")]
TrainingHands = Annotated[int | None, Option(help="Train on this many deals.")]
ConfigFile = Annotated[Path | None, Option(help="A TOML file of settings.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any setting; repeatable.")
]
KeepEvery = Annotated[int | None, Option(metavar="HANDS", help="Keep a snapshot this often.")]

TIMEOUT = 15.0
BAD_INPUT, INTERRUPTED = 2, 130  # exit statuses
_WORD = re.compile(r"""'([^']+)'|"([^"]+)"|[^\s"'=]+""")


def possible_paths(*specs: str | None) -> list[str]:
    """Whatever in agents' specs may name a file: each, its part after a colon, and their words."""
    texts = [text for spec in specs if spec for text in (spec, spec.partition(":")[2])]
    words = [found[found.lastindex or 0] for text in texts for found in _WORD.finditer(text)]
    return texts + words


def split_specs(text: str) -> list[str]:
    """Specs between commas. A path or a command may have commas of its own, and is then one."""
    if text.strip().lower().startswith("exec:") or os.path.exists(text):  # noqa: PTH110 - never raises
        return [text]
    return [spec.strip() for spec in text.split(",") if spec.strip()] or [text]


class Interrupted(BaseException):
    """Raised for Ctrl-C and SIGTERM, so that files and processes are cleaned up on the way out."""
