"""An agent as a program: the other end of the `exec:` protocol."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, BinaryIO

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.rollout.lineup import checked_actions
from euchre_agents.rollout.memory import SeatWithMemory
from euchre_agents.specs import AgentLike, open_agents
from euchre_env._support.files import parse_json
from euchre_env.core.actions import ACTION_NAMES
from euchre_env.core.state import SEATS
from euchre_env.errors import EuchreError, whole_number
from euchre_env.text import printable
from euchre_env.view import view_of_json

MAX_LINE_BYTES = 1 << 16
_MAX_TABLE = 2**63 - 1


def serve(agent: AgentLike, questions: BinaryIO, answers: BinaryIO) -> None:
    """Answer each line that holds a view in JSON with the name of an action, until the input ends.

    A line may be the short request of `View.from_json`, and may have up to 65,536 bytes. One that
    cannot be answered gets `error: ` and the cause, and serving goes on. Empty lines get nothing.

    For an agent with memory, each view also needs the fields `table` and `reset`, and each seat of
    each table gets an instance. For other agents those fields are ignored.
    """
    with open_agents(agent) as (player,), ExitStack() as stack:
        by_seat = [player] * SEATS
        if player.has_memory:
            by_seat = [SeatWithMemory(stack.enter_context(each.for_one_seat())) for each in by_seat]
        while line := questions.readline(MAX_LINE_BYTES + 1):
            if len(line) > MAX_LINE_BYTES:
                answer = f"error: the line is longer than the limit of {MAX_LINE_BYTES:,} bytes"
                # The rest of the line is dropped, so that it does not count as another question.
                while line and not line.endswith(b"\n"):
                    line = questions.readline(MAX_LINE_BYTES)
            elif line.isspace():
                continue
            else:
                answer = _answer(by_seat, line)
            answers.write(f"{answer}\n".encode())
            answers.flush()


def _answer(by_seat: Sequence[Agent], line: bytes) -> str:
    try:
        action = _action(by_seat, parse_json(line, "the view"))
    except EuchreError as error:
        return f"error: {printable(str(error))}"
    return ACTION_NAMES[action]


def _action(by_seat: Sequence[Agent], request: Any) -> int:
    table = reset = None
    if isinstance(request, dict):
        table = request.pop("table", None)
        reset = request.pop("reset", None)
    views = view_of_json(request)
    require_turn(views)
    player = by_seat[views.records["seat"][0]]
    if not isinstance(player, SeatWithMemory):
        return int(checked_actions(player, views)[0])

    if table is None or not isinstance(reset, bool):
        raise EuchreError(
            f"{player.name} has memory, so a view needs the number of its table, and reset as true "
            "or false. The spec exec:--memory COMMAND sends them"
        )
    table = whole_number("table", table, 0, _MAX_TABLE)
    if reset:
        player.start_games([table])
    elif table not in player.turns:
        raise EuchreError(
            f"this seat has no game at table {table}: its first turn needs reset true"
        )
    return int(checked_actions(player, views, np.array([table]))[0])
