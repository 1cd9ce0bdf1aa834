"""An agent as a program: the other end of the `exec:` protocol."""

from typing import BinaryIO

from euchre_agents.agent import Agent, require_turn
from euchre_agents.rollout.lineup import checked_actions
from euchre_agents.specs import AgentLike, open_agents
from euchre_env.core.actions import ACTION_NAMES
from euchre_env.errors import EuchreError
from euchre_env.text import printable
from euchre_env.view import read_view

MAX_LINE_BYTES = 1 << 16


def serve(agent: AgentLike, questions: BinaryIO, answers: BinaryIO) -> None:
    """Answer each line that holds a view in JSON with the name of an action, until the input ends.

    A line that cannot be answered gets `error: ` and the cause. Empty lines get nothing.
    """
    with open_agents(agent) as (player,):
        while line := questions.readline(MAX_LINE_BYTES + 1):
            if len(line) > MAX_LINE_BYTES:
                answer = f"error: the line is longer than the limit of {MAX_LINE_BYTES:,} bytes"
                # The rest of the line is dropped, so that it does not count as another question.
                while line and not line.endswith(b"\n"):
                    line = questions.readline(MAX_LINE_BYTES)
            elif line.isspace():
                continue
            else:
                answer = _answer(player, line)
            answers.write(f"{answer}\n".encode())
            answers.flush()


def _answer(player: Agent, line: bytes) -> str:
    try:
        views = read_view(line)
        require_turn(views)
        action = checked_actions(player, views)[0]
    except EuchreError as error:
        return f"error: {printable(str(error))}"
    return ACTION_NAMES[int(action)]
