"""Any program as an agent: views go to its stdin as JSON lines, and it prints the actions.

The program of `exec:COMMAND` reads each `View` as a line of JSON, and writes the name or the id of
an action as a line. It must flush each answer, answer in order, and log to stderr only. The command
is split as a shell would split it, but no shell runs it. On Windows a backslash is not an escape
character.

`exec:--memory COMMAND` gives a program memory. A process plays one seat at many tables, and each
view has two more fields:

- `table` is a number from 0 up. Keep one memory for each.
- `reset` is true on the seat's first turn of a game. Clear that table's memory before you answer.
"""

import json
import os
import shlex
import shutil
from pathlib import Path

from euchre_agents.external.process import ProcessAgent
from euchre_env._support.processes import Process
from euchre_env.core.actions import action_id
from euchre_env.core.state import Array
from euchre_env.errors import EuchreError
from euchre_env.view import Views

MAX_LINE_BYTES = 1000
MEMORY_OPTION = "--memory"


class ProgramAgent(ProcessAgent):
    """The agent `exec:COMMAND`. It has no fingerprint, since a program can read any file."""

    advice_on_silence = "; does it flush stdout?"

    def __init__(self, command: str, timeout: float) -> None:
        super().__init__(f"exec:{command}", timeout)
        try:
            words = split_command(command, windows=os.name == "nt")
        except ValueError as error:
            raise EuchreError(f"cannot start {self.name}: {error}") from None
        self.has_memory = words[:1] == [MEMORY_OPTION]
        if self.has_memory:
            del words[0]
        program = shutil.which(words[0]) if words else None
        if program is None:
            raise EuchreError(f"cannot start {self.name}: there is no such executable program")
        self._command = [str(Path(program).absolute()), *words[1:]]

    def _start(self) -> Process:
        return Process.of_command(self._command, self._folder, MAX_LINE_BYTES)

    def _encode(self, views: Views) -> bytes:
        return "".join(view.to_json() + "\n" for view in views).encode()

    def _encode_for_instances(self, views: Views, tables: Array, resets: Array) -> bytes:
        rows = zip(views, tables.tolist(), resets.tolist(), strict=True)
        requests = (
            view.to_dict() | {"table": table, "reset": reset} for view, table, reset in rows
        )
        return "".join(json.dumps(request) + "\n" for request in requests).encode()

    def _decode(self, line: bytes) -> bytes:
        text = line.decode(errors="replace").strip()
        return action_id(int(text) if text.isdecimal() else text).to_bytes()


def split_command(command: str, windows: bool) -> list[str]:
    """Split as a shell would. On Windows a backslash separates folders, and escapes nothing."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    words.escape = "" if windows else "\\"
    return list(words)
