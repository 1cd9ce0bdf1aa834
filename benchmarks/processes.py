"""The time and memory of whole commands, the gain from a second core, and the table's latency."""

import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from math import comb
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import httpx

from benchmarks.rows import Rows
from benchmarks.timing import abbreviate, rate
from euchre_env import Table
from euchre_evaluation import evaluate
from tests.app.browser import running_table
from tests.helpers import EUCHRE, FIXTURES

# The peak memory that the system reports for a child includes its parent's memory at the fork.
# So each command is started from this small program, and not from the benchmark's own process.
MEASURING_PROGRAM = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
COMMAND_LINES = (
    "--help",
    "verify",
    "evaluate heuristic novice --hands 1000000",
    "evaluate heuristic novice --hands 10000000",
    "evaluate heuristic novice --hands 1000000 --breakdown --per-deal deals.csv",
    "evaluate heuristic novice --games 200 --record games",
    "evaluate champion heuristic --games 2000",
    "benchmark champion",
    "benchmark portable",
    "stats heuristic --games 100000",
    "tournament random novice heuristic --games 20000 --picture table.png",
    "train --out run --hands 20000",
    "advise --hand 'JC QD 9D AC 10C' --upcard 9C --position 1",
    "advise --hand 'JC QD 9D AC 10C' --upcard KH --position 1 --round 2",
    "advise --hand 'JH 9H AS 10S 9D' --upcard AH --position 4 --history 'order 10s 9c 10d jc'",
    "review game.egn --html review.html",
    "chart",
    "chart --score 9-9",
    "dataset heuristic --hands 30000 --out data --threads 1",
    "dataset heuristic --hands 300000 --out data --threads 1",
)
TOURNAMENT_BOTS = (10, 30)
FIRST_LEGAL_BOT = "def bot(view): return view.legal[0]"
SCALING_HANDS = {"heuristic": 500_000, "champion": 16_384, "pimc": 100}


def commands() -> Rows:
    """Time each command from its start to its exit."""
    yield "whole process, all cores", "seconds", "peak MB"
    for line in COMMAND_LINES:
        yield f"`euchre {line}`", *measure_command(line)
    cells = measure_command("serve champion", stdin=Table().view().to_json())
    yield "`euchre serve champion`, for one view", *cells


def tournaments() -> Rows:
    """Time round robins of Python bots that do little work, each given as a spec."""
    yield "bots", "matches", "seconds", "peak MB", "seconds a match"
    with tempfile.TemporaryDirectory() as folder:
        for count in TOURNAMENT_BOTS:
            files = [Path(folder, f"bot{number}.py") for number in range(count)]
            for file in files:
                file.write_text(FIRST_LEGAL_BOT)
            specs = shlex.join(f"{file}:bot" for file in files)
            seconds, megabytes = measure_command(f"tournament {specs} --hands 200")
            matches = comb(count, 2)
            yield str(count), str(matches), seconds, megabytes, f"{float(seconds) / matches:.3f}"


def measure_command(line: str, stdin: str = "") -> tuple[str, str]:
    """Run `euchre LINE` in an empty folder, and return its seconds and its peak megabytes."""
    arguments = shlex.split(line.replace("game.egn", str(FIXTURES / "game.egn")))
    command = [sys.executable, "-c", MEASURING_PROGRAM, *EUCHRE, *arguments]
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(command, cwd=folder, input=stdin.encode())
    seconds, kilobytes = map(float, output.split())
    return f"{seconds:.2f}", f"{kilobytes / 1024:.0f}"


def scaling() -> Rows:
    """Time a match on one core and on two."""
    yield "hands a second in a match", "one core", "two cores", "ratio"
    for agent, hands in SCALING_HANDS.items():
        one_core = match_rate(agent, hands, threads=1)
        two_cores = match_rate(agent, hands, threads=2)
        label = f"`{agent}` against `heuristic`"
        yield label, abbreviate(one_core), abbreviate(two_cores), f"{two_cores / one_core:.2f}"


def match_rate(agent: str, hands: int, threads: int) -> float:
    return rate(lambda: evaluate(agent, "heuristic", hands=hands, threads=threads).hands)


def browser_table() -> Rows:
    """Time the replies of the table's server, over a game in which South follows every hint."""
    yield "over a game, in milliseconds", "median", "slowest"
    options = ("--seed=0", "--west=master", "--north=champion", "--east=pimc")
    with (
        running_table(*options) as address,
        httpx.Client(base_url=address, trust_env=False) as client,
    ):
        milliseconds = play_timed_game(client)
    for label, samples in sorted(milliseconds.items()):
        yield label, f"{median(samples):.0f}", f"{max(samples):.0f}"


def play_timed_game(client: httpx.Client) -> dict[str, list[float]]:
    """Play one game through the API, and return the milliseconds of each kind of request."""
    milliseconds = defaultdict(list)

    def timed_request(label: str, path: str, **body: object) -> dict[str, Any]:
        start = perf_counter()
        reply = client.post(path, json=body) if body else client.get(path)
        milliseconds[label].append(1000 * (perf_counter() - start))
        return reply.raise_for_status().json()

    state = client.get("api/state").json()
    while not (state["result"] and state["result"]["game_over"]):
        version = state["version"]
        if state["result"]:
            timed_request("your costliest move", "api/costliest")
            state = client.post("api/next", json={"version": version}).json()
        elif state["legal"]:
            hint = timed_request("a hint", "api/hint")
            state = timed_request("your move", "api/act", action=hint["choice"], version=version)
        else:
            agent = state["menu"]["seats"][state["turn"] - 1]
            state = timed_request(f"a move by `{agent}`", "api/advance", version=version)
    return milliseconds
