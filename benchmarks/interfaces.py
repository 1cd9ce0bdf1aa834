"""Agents and environments as Python calls them, on small and large inputs."""

import sys
from contextlib import closing
from itertools import cycle
from tempfile import TemporaryDirectory

from benchmarks import workloads as work
from benchmarks.timing import brief, rate
from euchre_agents import PolicyAgent, make
from euchre_training import TrainConfig, train

ECHO = "import sys, json\nfor line in sys.stdin: print(json.loads(line)['legal'][0], flush=True)"


def agents():
    yield "decisions a second, on one core", "one at a time", "in batches"
    for name, spec, batch in (
        ("`heuristic`", "heuristic", 2048),
        ("`champion`", "champion", 2048),
        ("`pimc`", "pimc", 100),
        ("`master`", "master", 100),
        ("a Python function", lambda view: view.legal[0], 512),
        ("`PolicyAgent`", PolicyAgent(lambda _, masks: masks.argmax(1)), 2048),
        ("`exec:` with a Python program", f'exec:{sys.executable} -c "{ECHO}"', 512),
    ):
        with closing(make(spec)) as agent:
            yield name, *map(brief, decision_rates(agent, batch))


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
        ("`make_vec`, heuristics", work.vector_steps),
        (
            "`make_vec`, champion opponents",
            lambda tables: work.vector_steps(tables, opponents="champion"),
        ),
    ):
        yield name, *(brief(rate(job(count))) for count in counts)
