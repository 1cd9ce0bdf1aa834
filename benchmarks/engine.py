"""The engine and the environments, beside OpenSpiel."""

from benchmarks import workloads as work
from benchmarks.timing import brief, rate
from euchre_env import Rules

CPP, PYSPIEL, SHIMMY = (
    "OpenSpiel's C++ random bots",
    "`pyspiel` with its tensor",
    "OpenSpiel through Shimmy",
)


def against_peers():
    yield "a second, on one core", "ours", "peer", "theirs", "ratio"
    peers = {
        CPP: work.openspiel_hands(),
        PYSPIEL: work.pyspiel_steps(),
        "`pyspiel`": work.pyspiel_playouts(),
        SHIMMY: work.shimmy_steps(),
    }
    for name, job, peer in (
        ("random hands, compiled loop", work.bot_hands("random"), CPP),
        ("heuristic hands, compiled loop", work.bot_hands("heuristic"), CPP),
        ("`Table` steps in a playout from Python", work.table_playouts(), "`pyspiel`"),
        ("`BatchEnv` steps, 4,096 tables", work.batched_steps(), PYSPIEL),
        ("`euchre_v0.env()` steps", work.pettingzoo_steps(), SHIMMY),
        ("`gymnasium.make`, learner's steps", work.gymnasium_steps(), SHIMMY),
        ("`make_vec`, 1,024 tables, learner's steps", work.vector_steps(), PYSPIEL),
    ):
        ours, theirs = rate(job), rate(peers[peer])
        yield name, brief(ours), peer, brief(theirs), f"{ours / theirs:.1f}"


def under_other_rules():
    yield "a second, on one core", "default rules", "every rule changed"
    for name, job in (
        ("heuristic hands", lambda rules: work.bot_hands("heuristic", rules)),
        ("open-hand solves", work.solves),
        ("`BatchEnv` steps", lambda rules: work.batched_steps(rules=rules)),
        (
            "PettingZoo steps, single hands",
            lambda rules: work.pettingzoo_steps(rules=rules, episode="hand"),
        ),
        (
            "Gymnasium steps, single hands",
            lambda rules: work.gymnasium_steps(rules=rules, episode="hand"),
        ),
        (
            "`make_vec` steps, single hands",
            lambda rules: work.vector_steps(rules=rules, episode="hand"),
        ),
    ):
        yield name, brief(rate(job(Rules()))), brief(rate(job(work.HOUSE_RULES)))
