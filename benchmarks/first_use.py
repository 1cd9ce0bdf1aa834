"""The CPU time that a new process takes, with an empty compile cache and with a full one."""

import os
import resource
import shlex
import subprocess
import sys
from tempfile import TemporaryDirectory

from benchmarks.rows import Rows

PETTINGZOO_GAME = """
from euchre_env import euchre_v0
env = euchre_v0.env()
env.reset(seed=0)
for agent in env.agent_iter():
    observation, _, terminated, truncated, _ = env.last()
    env.step(None if terminated or truncated else observation["action_mask"].argmax())
"""
GYMNASIUM_STEP = """
import gymnasium
env = gymnasium.make("euchre_agents:Euchre-v0")
_, info = env.reset(seed=0)
env.step(info["action_mask"].argmax())
"""


def command(line: str) -> list[str]:
    return ["-m", "euchre_app", *shlex.split(line)]


ARGUMENTS = {
    "a game in `euchre_v0.env()`": ["-c", PETTINGZOO_GAME],
    "`gymnasium.make` and one step": ["-c", GYMNASIUM_STEP],
    "`euchre evaluate heuristic random`": command("evaluate heuristic random"),
    "`euchre train --hands 500`": command("train --hands 500 --out run"),
    "`euchre advise`": command("advise --hand 'JC QD 9D AC 10C' --upcard 9C --position 1"),
}


def first_use() -> Rows:
    yield "CPU seconds", "empty cache", "compiled"
    for label, arguments in ARGUMENTS.items():
        with TemporaryDirectory() as cache:
            first = cpu_seconds(arguments, cache)
            second = cpu_seconds(arguments, cache)
        yield label, f"{first:.1f}", f"{second:.1f}"


def cpu_seconds(arguments: list[str], cache: str) -> float:
    """Run Python in an empty folder, and return its user and system time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        command = [sys.executable, *arguments]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
