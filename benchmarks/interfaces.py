"""Agents and environments as Python calls them, on small and large inputs."""

import sys
from contextlib import closing
from itertools import cycle
from statistics import fmean
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks import workloads as work
from benchmarks.timing import brief, rate
from euchre_agents import PolicyAgent, make
from euchre_env import Table
from euchre_training import TrainConfig, train

ECHO = "import sys, json\nfor line in sys.stdin: print(json.loads(line)['legal'][0], flush=True)"


def agents():
    yield "decisions a second, on one core", "one at a time", "in batches"
    for name, spec, batch in (
        ("`heuristic`", "heuristic", 2048),
        ("`champion`", "champion", 2048),
        ("`pimc`", "pimc", 100),
        ("a Python function", lambda view: view.legal[0], 512),
        ("`PolicyAgent`", PolicyAgent(lambda _, masks: masks.argmax(1)), 2048),
        ("`exec:` with a Python program", f'exec:{sys.executable} -c "{ECHO}"', 512),
        (
            "`exec:euchre serve champion`",
            f"exec:{sys.executable} -m euchre_app serve champion",
            512,
        ),
    ):
        with closing(make(spec)) as agent:
            yield name, *map(brief, decision_rates(agent, batch))


def search():
    yield "over 100 hands on one core, in milliseconds", "mean", "slowest"
    master, times = make("master"), []
    for game in range(-1, 100):  # the first one warms up
        table = Table(seed=0, game=game + 1)
        while not table.hand_is_over:
            views, start = table.views(), perf_counter()
            action = master.act(views)[0]
            times += [1000 * (perf_counter() - start)] * (game >= 0 and len(table.legal) > 1)
            table.step(action)
    yield "a decision of `master`", f"{fmean(times):.0f}", f"{max(times):.0f}"


def decision_rates(agent, batch):
    views = work.real_choices(batch)
    some = cycle([views[row : row + 1] for row in range(100)])
    singly = rate(lambda: sum(len(agent.act(next(some))) for _ in range(100)))
    return singly, rate(lambda: len(agent.act(views)))


def learner():
    yield "a minute of `euchre train`", "measured"
    with TemporaryDirectory() as folder:
        one, two = (
            train(f"{folder}/{threads}", TrainConfig(minutes=1, threads=threads))
            for threads in (1, 2)
        )
        agent = make(two.folder)
    hands = one.progress.hands, two.progress.hands
    yield (
        "hands on one core and on two",
        f"{' and '.join(map(brief, hands))}: {hands[1] / hands[0]:.2f}",
    )
    rates = decision_rates(agent, 2048)
    yield "its decisions a second, singly and in batches", " and ".join(map(brief, rates))
    ours, bots = rate(work.gymnasium_steps(opponents=agent)), rate(work.gymnasium_steps())
    yield (
        "`gymnasium.make` steps against it",
        f"{brief(ours)}: {ours / bots:.0%} of those against heuristics",
    )


def sizes():
    counts = 1, 64, 1024, 16_384
    yield "steps a second, by tables", *(f"{count:,}" for count in counts)
    for name, job in (
        ("`BatchEnv`", work.batched_steps),
        ("`BatchEnv` with `state()`", lambda tables: work.batched_steps(tables, with_state=True)),
        ("`make_vec`, heuristics", work.vector_steps),
        (
            "`make_vec`, a pool of rule bots",
            lambda tables: work.vector_steps(tables, opponents=["heuristic", "club", "novice"]),
        ),
        (
            "`make_vec`, champion opponents",
            lambda tables: work.vector_steps(tables, opponents="champion"),
        ),
    ):
        yield name, *(brief(rate(job(count))) for count in counts)
