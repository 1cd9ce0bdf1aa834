"""The speed of agents and environments when Python calls them, on small and large batches."""

import sys
from contextlib import closing
from functools import partial
from itertools import cycle
from statistics import fmean
from time import perf_counter

from benchmarks import workloads
from benchmarks.first_legal import FirstLegal
from benchmarks.rows import Rows
from benchmarks.timing import abbreviate, rate
from euchre_agents import Agent, PolicyAgent, make
from euchre_env import Table
from euchre_evaluation import evaluate

FIRST_LEGAL_PROGRAM = (
    "import sys, json\nfor line in sys.stdin: print(json.loads(line)['legal'][0], flush=True)"
)
SINGLE_VIEWS = 100
SEARCH_HANDS = 300
SEARCH_WARM_UP_HANDS = 20
MATCH_HANDS = (1000, 1_000_000, 4_000_000)
TABLE_COUNTS = (1, 64, 1024, 16_384)


def agents() -> Rows:
    """Time each kind of agent. The users' agents do no work, so they show only our overhead."""
    yield "decisions a second, on one core", "one at a time", "in batches"
    python_program = f'exec:{sys.executable} -c "{FIRST_LEGAL_PROGRAM}"'
    served_champion = f"exec:{sys.executable} -m euchre_app serve champion"
    cases = [
        ("`heuristic`", "heuristic", 2048),
        ("`champion`", "champion", 2048),
        ("`portable`", "portable", 2048),
        ("`pimc`", "pimc", 100),
        ("a Python function", lambda view: view.legal[0], 512),
        ("`PolicyAgent`", PolicyAgent(lambda _, masks: masks.argmax(1)), 2048),
        ("`exec:` with a Python program", python_program, 512),
        ("`exec:euchre serve champion`", served_champion, 512),
    ]
    for label, spec, batch_size in cases:
        with closing(make(spec)) as agent:
            single_rate, batched_rate = decision_rates(agent, batch_size)
        yield label, abbreviate(single_rate), abbreviate(batched_rate)


def decision_rates(agent: Agent, batch_size: int) -> tuple[float, float]:
    """Return an agent's decisions a second, one view at a time and in batches."""
    views = workloads.unforced_views(batch_size)
    single_views = cycle([views[row : row + 1] for row in range(SINGLE_VIEWS)])

    def decide_singly() -> int:
        return sum(len(agent.act(next(single_views))) for _ in range(SINGLE_VIEWS))

    def decide_batch() -> int:
        return len(agent.act(views))

    return rate(decide_singly), rate(decide_batch)


def search() -> Rows:
    """Time the decisions of `master` in self-play."""
    yield f"over {SEARCH_HANDS} hands on one core, in milliseconds", "mean", "slowest"
    master = make("master")
    # One hand is too short a warm-up, because it may have no decision that is worth a full search.
    for game in range(SEARCH_HANDS, SEARCH_HANDS + SEARCH_WARM_UP_HANDS):
        decision_milliseconds(master, game)
    times = []
    for game in range(SEARCH_HANDS):
        times += decision_milliseconds(master, game)
    yield "a decision of `master`", f"{fmean(times):.1f}", f"{max(times):.0f}"


def decision_milliseconds(agent: Agent, game: int) -> list[float]:
    """Play the first hand of a game, and time each decision with more than one legal action."""
    table = Table(seed=0, game=game)
    times = []
    while not table.hand_is_over:
        views = table.views()
        start = perf_counter()
        action = agent.act(views)[0]
        seconds = perf_counter() - start
        if len(table.legal) > 1:
            times.append(1000 * seconds)
        table.step(action)
    return times


def workers() -> Rows:
    """Time whole matches of a batched Python agent, in this process and in worker processes."""
    yield "seconds for a match against `heuristic`, by hands", *(f"{n:,}" for n in MATCH_HANDS)
    cases = {"an object": FirstLegal(), "a spec": "benchmarks.first_legal:FirstLegal"}
    for label, agent in cases.items():
        evaluate(agent, "heuristic", hands=2)  # This loads the compiled code.
        seconds = []
        for hands in MATCH_HANDS:
            start = perf_counter()
            evaluate(agent, "heuristic", hands=hands)
            seconds.append(f"{perf_counter() - start:.2f}")
        yield label, *seconds


def sizes() -> Rows:
    """Time the batched environments at several numbers of tables."""
    yield "steps a second, by tables", *(f"{tables:,}" for tables in TABLE_COUNTS)
    rule_bots = ["heuristic", "club", "novice"]
    builders = {
        "`BatchEnv`": workloads.batched_steps,
        "`BatchEnv` with `state()`": partial(workloads.batched_steps, with_state=True),
        "`make_vec`, heuristics": workloads.vector_steps,
        "`make_vec`, a pool of rule bots": partial(workloads.vector_steps, opponents=rule_bots),
        "`make_vec`, champion opponents": partial(workloads.vector_steps, opponents="champion"),
    }
    for label, build_workload in builders.items():
        rates = [rate(build_workload(tables)) for tables in TABLE_COUNTS]
        yield label, *map(abbreviate, rates)
