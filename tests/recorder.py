"""An agent with memory that records what it is shown, as a class and as an `exec:` program."""

import json
import os
import sys
import uuid
import zlib

LOG = "shown.jsonl"


class Recorder:
    """Its choice depends on every view since its reset, so any lost or extra turn changes its play.

    It logs each view to the working folder, and answers illegally while a file `broken` is there.
    """

    def __init__(self):
        self.name = "recorder"
        self.identity = None  # Each copy draws its own.

    def reset(self):
        self.identity = self.identity or uuid.uuid4().hex
        self.game = uuid.uuid4().hex
        self.memory = 0

    def __call__(self, view):
        return self.choose(view.to_dict())

    def choose(self, view):
        seen = {name: view[name] for name in ("seat", "seed", "hand", "legal")}
        with open(LOG, "a") as log:  # noqa: PTH123 - The program starts faster without pathlib.
            log.write(json.dumps([self.identity, self.game, seen]) + "\n")
        self.memory = zlib.crc32(repr(seen).encode(), self.memory)
        if os.path.exists("broken"):  # noqa: PTH110
            return "pass" if "pass" not in view["legal"] else "9C"
        return view["legal"][self.memory % len(view["legal"])]


if __name__ == "__main__":
    by_table = {}
    for line in sys.stdin:
        request = json.loads(line)
        player = by_table.setdefault(request["table"], Recorder())
        if request["reset"]:
            player.reset()
        print(player.choose(request), flush=True)
