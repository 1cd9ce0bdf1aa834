"""Whole commands, from start to exit, and the browser table's replies."""

import os
import shlex
import subprocess
import tempfile
from collections import defaultdict
from statistics import median
from time import perf_counter

import httpx

from benchmarks.timing import brief, rate
from euchre_env import Table
from euchre_evaluation import evaluate
from tests.app.browser import running_table
from tests.helpers import EUCHRE, FIXTURES

# The memory that the system reports for a child includes that of its parent at the fork, so each
# command is started by a small go-between.
MEASURE = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure(line, typed="", **environment):
    with tempfile.TemporaryDirectory() as folder:
        arguments = shlex.split(line.replace("game.egn", str(FIXTURES / "game.egn")))
        command = [EUCHRE[0], "-c", MEASURE, *EUCHRE, *arguments]
        output = subprocess.check_output(
            command, cwd=folder, input=typed.encode(), env=os.environ | environment
        )
    seconds, kilobytes = map(float, output.split())
    return f"{seconds:.2f}", f"{kilobytes / 1024:.0f}"


def commands():
    yield "whole process, all cores", "seconds", "peak MB"
    with tempfile.TemporaryDirectory() as empty:
        yield "`euchre verify`, compiling first", *measure("verify", NUMBA_CACHE_DIR=empty)
    for line in (
        "--help",
        "verify",
        "evaluate heuristic novice --hands 1000000",
        "evaluate heuristic novice --hands 10000000",
        "evaluate heuristic novice --hands 1000000 --breakdown --per-deal deals.csv",
        "evaluate heuristic novice --games 200 --record games",
        "evaluate champion heuristic --games 2000",
        "stats heuristic --games 100000",
        "tournament random novice heuristic --games 20000 --picture table.png",
        "train --out run --hands 20000",
        "advise --hand 'JC QD 9D AC 10C' --upcard 9C --position 1",
        "advise --hand 'JC QD 9D AC 10C' --upcard KH --position 1 --round 2",
        "advise --hand 'JH 9H AS 10S 9D' --upcard AH --position 4 --history 'order 10s 9c 10d jc'",
        "review game.egn --html review.html",
        "chart",
        "dataset heuristic --hands 30000 --out data --threads 1",
        "dataset heuristic --hands 300000 --out data --threads 1",
    ):
        yield f"`euchre {line}`", *measure(line)
    yield (
        "`euchre serve champion`, for one view",
        *measure("serve champion", Table().view().to_json()),
    )


def scaling():
    yield "hands a second in a match", "one core", "two cores", "ratio"
    for agent, hands in (("heuristic", 500_000), ("champion", 16_384), ("pimc", 100)):

        def match(threads, agent=agent, hands=hands):
            return rate(lambda: evaluate(agent, "heuristic", hands=hands, threads=threads).hands)

        one, two = match(1), match(2)
        yield f"`{agent}` against `heuristic`", brief(one), brief(two), f"{two / one:.2f}"


def browser_table():
    yield "over a game, in milliseconds", "median", "slowest"
    times = defaultdict(list)
    seats = "--west=master", "--north=champion", "--east=pimc"
    with (
        running_table("--seed=0", *seats) as address,
        httpx.Client(base_url=address, trust_env=False) as client,
    ):

        def timed(label, path, **body):
            start = perf_counter()
            reply = client.post(path, json=body) if body else client.get(path)
            times[label].append(1000 * (perf_counter() - start))
            return reply.raise_for_status().json()

        state = client.get("api/state").json()
        while not (state["result"] and state["result"]["game_over"]):
            at = {"version": state["version"]}
            if state["result"]:
                timed("your costliest move", "api/costliest")
                state = client.post("api/next", json=at).json()
            elif state["legal"]:
                state = timed(
                    "your move", "api/act", action=timed("a hint", "api/hint")["choice"], **at
                )
            else:
                mover = state["menu"]["seats"][state["turn"] - 1]
                state = timed(f"a move by `{mover}`", "api/advance", **at)
    for label, samples in sorted(times.items()):
        yield label, f"{median(samples):.0f}", f"{max(samples):.0f}"
