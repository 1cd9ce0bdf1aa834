"""The options that several commands share."""

from typing import Annotated

from typer import Option

Seed = Annotated[int, Option(help="Decides the deals and the agents' coin flips.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
RuleSettings = Annotated[
    list[str] | None, Option("--rule", metavar="NAME=VALUE", help="A house rule; repeatable.")
]
Threads = Annotated[int | None, Option(help="Cores to use.", show_default="all")]
Timeout = Annotated[float, Option(help="Seconds that your own agent may take over one answer.")]
Games = Annotated[int | None, Option(help="Whole games, counting both tables.")]
Hands = Annotated[int | None, Option(help="Single hands at 0-0 instead, counting both tables.")]

TIMEOUT = 15.0
BAD_INPUT, INTERRUPTED = 2, 130  # exit statuses
