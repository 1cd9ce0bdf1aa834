"""The speed of the engine and the environments: beside OpenSpiel, and under house rules."""

from functools import partial

from benchmarks import openspiel, workloads
from benchmarks.rows import Rows
from benchmarks.timing import abbreviate, rate
from euchre_env import Rules
from euchre_env.openspiel import GAME_NAME

CPP_BOTS = "OpenSpiel's C++ random bots"
PYSPIEL = "`pyspiel`"
PYSPIEL_WITH_TENSOR = "`pyspiel` with its tensor"
SHIMMY = "OpenSpiel through Shimmy"

EVERY_RULE_CHANGED = Rules(
    stick_the_dealer=True,
    target_score=5,
    lone_march_points=5,
    euchre_penalty="makers_lose",
    dealer_may_take_over=True,
    defend_alone=True,
    canadian_loner=True,
    loner_lead="left_of_loner",
)


def against_peers() -> Rows:
    """Time each of our interfaces, and right after it the nearest one that OpenSpiel has."""
    yield "a second, on one core", "ours", "peer", "theirs", "ratio"
    peers = {
        CPP_BOTS: openspiel.bot_hands(),
        PYSPIEL_WITH_TENSOR: openspiel.pyspiel_steps(),
        PYSPIEL: openspiel.pyspiel_playouts(),
        SHIMMY: openspiel.shimmy_steps(),
    }
    comparisons = [
        ("random hands, compiled loop", workloads.bot_hands("random"), CPP_BOTS),
        ("heuristic hands, compiled loop", workloads.bot_hands("heuristic"), CPP_BOTS),
        ("`Table` steps in a playout from Python", workloads.table_playouts(), PYSPIEL),
        ("`BatchEnv` steps, 4,096 tables", workloads.batched_steps(), PYSPIEL_WITH_TENSOR),
        ("`euchre_v0.env()` steps", workloads.pettingzoo_steps(), SHIMMY),
        ("`gymnasium.make`, learner's steps", workloads.gymnasium_steps(), SHIMMY),
        (
            "`make_vec`, 1,024 tables, learner's steps",
            workloads.vector_steps(),
            PYSPIEL_WITH_TENSOR,
        ),
    ]
    for label, workload, peer in comparisons:
        ours = rate(workload)
        theirs = rate(peers[peer])
        yield label, abbreviate(ours), peer, abbreviate(theirs), f"{ours / theirs:.3g}"


def under_other_rules() -> Rows:
    """Show that house rules do not leave the fast path."""
    yield "a second, on one core", "default rules", "every rule changed"
    builders = {
        "heuristic hands": partial(workloads.bot_hands, "heuristic"),
        "open-hand solves": workloads.solves,
        "`BatchEnv` steps": workloads.batched_steps,
        "PettingZoo steps, single hands": partial(workloads.pettingzoo_steps, episode="hand"),
        "Gymnasium steps, single hands": partial(workloads.gymnasium_steps, episode="hand"),
        "`make_vec` steps, single hands": partial(workloads.vector_steps, episode="hand"),
    }
    for label, build_workload in builders.items():
        default_rate = rate(build_workload(rules=Rules()))
        changed_rate = rate(build_workload(rules=EVERY_RULE_CHANGED))
        yield label, abbreviate(default_rate), abbreviate(changed_rate)


def openspiel_game() -> Rows:
    """Time our game in OpenSpiel, beside OpenSpiel's own four-player game in Python."""
    yield "steps a second, on one core", f"`{GAME_NAME}`", "`python_team_dominoes`", "ratio"
    ours = rate(openspiel.python_game_playouts(GAME_NAME))
    theirs = rate(openspiel.python_game_playouts("python_team_dominoes"))
    yield "random playouts", abbreviate(ours), abbreviate(theirs), f"{ours / theirs:.1f}"
