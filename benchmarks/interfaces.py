"""Agents and environments as Python calls them, on small and large inputs."""

import sys
from itertools import cycle

import torch

from benchmarks import workloads as work
from benchmarks.timing import brief, rate
from euchre_agents import PolicyAgent, make

ECHO = "import sys, json\nfor line in sys.stdin: print(json.loads(line)['legal'][0], flush=True)"


def agents():
    yield "decisions a second, on one core", "one at a time", "in batches"
    torch.set_num_threads(1)
    for name, spec, batch in (
        ("`heuristic`", "heuristic", 2048),
        ("`champion`", "champion", 2048),
        ("`pimc`", "pimc", 100),
        ("`master`", "master", 100),
        ("a Python function", lambda view: view.legal[0], 512),
        ("`PolicyAgent`", PolicyAgent(lambda _, masks: masks.argmax(1)), 2048),
        ("`exec:` with a Python program", f'exec:{sys.executable} -c "{ECHO}"', 512),
    ):
        agent, views = make(spec), work.real_choices(batch)
        some = cycle([views[row : row + 1] for row in range(100)])
        singly = rate(
            lambda agent=agent, some=some: sum(len(agent.act(next(some))) for _ in range(100))
        )
        yield (
            name,
            brief(singly),
            brief(rate(lambda agent=agent, views=views: len(agent.act(views)))),
        )
        agent.close()


def sizes():
    counts = 1, 64, 1024, 16_384
    yield "steps a second, by tables", *(f"{count:,}" for count in counts)
    torch.set_num_threads(1)
    for name, job in (
        ("`BatchEnv`", work.batched_steps),
        ("`make_vec`, heuristics", work.vector_steps),
        (
            "`make_vec`, champion opponents",
            lambda tables: work.vector_steps(tables, opponents="champion"),
        ),
    ):
        yield name, *(brief(rate(job(count))) for count in counts)
