"""Workloads for our engine and environments, which `timing.rate` times.

Each builder does its setup at once, outside the timed part. Every workload uses one core.
"""

import random
from itertools import count
from time import perf_counter
from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from benchmarks.timing import Workload
from euchre_agents import make, solve_tricks
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_env import BatchEnv, Rules, Table, Views, euchre_v0
from euchre_env.core.rules import DEFAULT_RULES
from euchre_env.core.state import PLAY, Array
from euchre_env.core.state_arrays import new_tables, try_step, views_at

TABLES = 4096
PLAYOUT_DEALS = 100
GYMNASIUM_ID = "euchre_agents:Euchre-v0"


def bot_hands(spec: str, rules: Rules = DEFAULT_RULES) -> Workload:
    """Count the hands that a rule bot plays against itself in the compiled loop, with dealing."""
    lineup = Lineup([make(spec)])
    seats = same_seats(0, TABLES)
    seeds = count()

    def work() -> int:
        states = new_tables(next(seeds), np.arange(TABLES), rules)
        lineup.play(states, seats)
        return TABLES

    return work


def table_playouts() -> Workload:
    """Count the steps of random playouts. Copying the table and choosing actions are timed too."""
    roots = [Table(seed=0, game=game) for game in range(PLAYOUT_DEALS)]

    def work() -> int:
        steps = 0
        for root in roots:
            table = root.copy()
            while not table.hand_is_over:
                table.step(random.choice(table.legal))
                steps += 1
        return steps

    return work


def batched_steps(
    tables: int = TABLES, rules: Rules = DEFAULT_RULES, with_state: bool = False
) -> Workload:
    """Count the steps of a `BatchEnv`. Choosing actions is not timed."""
    env = BatchEnv(tables, rules, threads=1)
    last_step = env.reset(0)

    def work() -> tuple[int, float]:
        nonlocal last_step
        actions = _random_legal_actions(last_step.action_mask)
        start = perf_counter()
        last_step = env.step(actions)
        if with_state:
            env.state()
        return tables, perf_counter() - start

    return work


def aec_steps(env: AECEnv) -> Workload:
    """Count the steps of a PettingZoo episode. The reset is timed, and choosing actions is not."""

    def work() -> tuple[int, float]:
        steps = 0
        choosing_seconds = 0.0
        start = perf_counter()
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, info = env.last()
            choice_start = perf_counter()
            action = None
            if not (terminated or truncated):
                # Shimmy puts the mask in `info`, and we put it in the observation.
                mask_holder = info if "action_mask" in info else observation
                action = int(random.choice(np.flatnonzero(mask_holder["action_mask"])))
                steps += 1
            choosing_seconds += perf_counter() - choice_start
            env.step(action)
        return steps, perf_counter() - start - choosing_seconds

    return work


def pettingzoo_steps(**options: Any) -> Workload:
    """Count the steps of `euchre_v0.env(**options)`."""
    return aec_steps(euchre_v0.env(**options))


def gymnasium_steps(**options: Any) -> Workload:
    """Count the learner's steps in an episode. The reset is timed, and choosing actions is not."""
    env = gymnasium.make(GYMNASIUM_ID, **options)

    def work() -> tuple[int, float]:
        steps = 0
        choosing_seconds = 0.0
        ended = False
        start = perf_counter()
        _, info = env.reset()
        while not ended:
            choice_start = perf_counter()
            action = int(random.choice(np.flatnonzero(info["action_mask"])))
            choosing_seconds += perf_counter() - choice_start
            _, _, terminated, truncated, info = env.step(action)
            steps += 1
            ended = terminated or truncated
        return steps, perf_counter() - start - choosing_seconds

    return work


def vector_steps(tables: int = 1024, **options: Any) -> Workload:
    """Count the learner's steps in a vector environment. Choosing actions is not timed."""
    # With same-step autoreset, every step that is counted is a real move.
    envs = gymnasium.make_vec(GYMNASIUM_ID, tables, autoreset_mode="SameStep", **options)
    _, info = envs.reset(seed=0)

    def work() -> tuple[int, float]:
        nonlocal info
        actions = _random_legal_actions(info["action_mask"])
        start = perf_counter()
        info = envs.step(actions)[-1]
        return tables, perf_counter() - start

    return work


def solves(rules: Rules = DEFAULT_RULES) -> Workload:
    """Count perfect-information solves, each from the first card of a hand with four players.

    The heuristic bids the deals first, so that the contracts are realistic.
    """
    states = new_tables(0, np.arange(TABLES), rules)
    bidder = make("heuristic")
    while True:
        still_bidding = np.flatnonzero(states["current"]["phase"] < PLAY)
        if not len(still_bidding):
            break
        actions = bidder.act(Views(views_at(states, still_bidding)))
        try_step(states, still_bidding, actions)
    views = states["current"]
    all_four_play = (views["phase"] == PLAY) & (views["sitting_out"] == 0)
    positions = states.compress(all_four_play)
    return lambda: len(solve_tricks(positions))


def unforced_views(number: int) -> Views:
    """Return views with more than one legal action, from all stages of the heuristic's games."""
    env = BatchEnv(2 * number + 64)  # The spare tables make up for those with a forced move.
    env.reset(0)
    agent = make("heuristic")
    for _ in range(150):
        env.step(agent.act(env.views()))
    records = env.views().records
    has_choice = np.bitwise_count(records["legal"]) > 1
    return Views(records.compress(has_choice)[:number])


def _random_legal_actions(masks: Array) -> Array:
    """Sample one action `[tables]` uniformly from each row of `masks` `[tables, actions]`."""
    return (masks * np.random.random(masks.shape)).argmax(-1)
