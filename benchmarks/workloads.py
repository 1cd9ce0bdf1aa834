"""Each function sets a job up, and returns the `work` that `timing.rate` times. One core each."""

import random
from itertools import count
from time import perf_counter

import gymnasium
import numpy as np
import pyspiel
from shimmy import OpenSpielCompatibilityV0

from euchre_agents import make, solve_tricks
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_env import BatchEnv, Rules, Table, Views, euchre_v0
from euchre_env.core.rules import DEFAULT_RULES
from euchre_env.core.state import PLAY, SEATS
from euchre_env.core.state_arrays import new_tables, try_step, views_at

TABLES = 4096
HOUSE_RULES = Rules(True, 5, 5, "makers_lose", True, True, True, "left_of_loner")
GYMNASIUM_ID = "euchre_agents:Euchre-v0"


def some_legal(masks):
    return (masks * np.random.random(masks.shape)).argmax(-1)


def bot_hands(name, rules=DEFAULT_RULES):
    lineup, seats, seeds = Lineup([make(name)]), same_seats(0, TABLES), count()

    def work():
        lineup.play(new_tables(next(seeds), np.arange(TABLES), rules), seats)
        return TABLES

    return work


def openspiel_hands():
    game = pyspiel.load_game("euchre")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(SEATS)]

    def work():
        for seed in range(1000):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
        return 1000

    return work


def table_playouts():
    """Here and below, the time includes the copy and Python's choice of action."""
    roots = [Table(seed=0, game=game) for game in range(100)]

    def work():
        steps = 0
        for root in roots:
            table = root.copy()
            while not table.hand_is_over:
                table.step(random.choice(table.legal))
                steps += 1
        return steps

    return work


def pyspiel_playouts():
    game = pyspiel.load_game("euchre")
    roots = [pyspiel_deal(game) for _ in range(100)]

    def work():
        steps = 0
        for root in roots:
            state = root.clone()
            while not state.is_terminal():
                state.apply_action(random.choice(state.legal_actions()))
                steps += 1
        return steps

    return work


def pyspiel_deal(game):
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(random.choice(state.legal_actions()))
    return state


def batched_steps(tables=TABLES, rules=DEFAULT_RULES, with_state=False):
    env = BatchEnv(tables, rules, threads=1)
    last = [env.reset(0)]

    def work():
        actions, start = some_legal(last[0].action_mask), perf_counter()
        last[0] = env.step(actions)
        if with_state:
            env.state()
        return tables, perf_counter() - start

    return work


def pyspiel_steps():
    """The choice of action, and even the dealing, are left out of its time."""
    game = pyspiel.load_game("euchre")

    def work():
        state, steps, seconds = pyspiel_deal(game), 0, 0.0
        while not state.is_terminal():
            action, start = random.choice(state.legal_actions()), perf_counter()
            state.information_state_tensor(), state.legal_actions_mask()
            state.apply_action(action)
            steps, seconds = steps + 1, seconds + perf_counter() - start
        return steps, seconds

    return work


def aec_steps(env):
    """The usual loop over one episode, with its reset and without the choice of action."""

    def work():
        steps, choosing, start = 0, 0.0, perf_counter()
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, info = env.last()
            pause, action = perf_counter(), None
            if not (terminated or truncated):
                mask = (info if "action_mask" in info else observation)["action_mask"]
                action, steps = int(random.choice(np.flatnonzero(mask))), steps + 1
            choosing += perf_counter() - pause
            env.step(action)
        return steps, perf_counter() - start - choosing

    return work


def pettingzoo_steps(**options):
    return aec_steps(euchre_v0.env(**options))


def shimmy_steps():
    return aec_steps(OpenSpielCompatibilityV0(game_name="euchre"))


def gymnasium_steps(**options):
    env = gymnasium.make(GYMNASIUM_ID, **options)

    def work():
        steps, choosing, ended, start = 0, 0.0, False, perf_counter()
        info = env.reset()[1]
        while not ended:
            pause = perf_counter()
            action = int(random.choice(np.flatnonzero(info["action_mask"])))
            choosing += perf_counter() - pause
            _, _, terminated, truncated, info = env.step(action)
            steps, ended = steps + 1, terminated or truncated
        return steps, perf_counter() - start - choosing

    return work


def vector_steps(tables=1024, **options):
    """Same-step autoreset, so that every step counted is a real move."""
    envs = gymnasium.make_vec(GYMNASIUM_ID, tables, autoreset_mode="SameStep", **options)
    last = [envs.reset(seed=0)[1]]

    def work():
        actions, start = some_legal(last[0]["action_mask"]), perf_counter()
        last[0] = envs.step(actions)[-1]
        return tables, perf_counter() - start

    return work


def solves(rules=DEFAULT_RULES):
    """Full four-handed deals at the first lead, in the contracts that the heuristic bids."""
    states, bidder = new_tables(0, np.arange(TABLES), rules), make("heuristic")
    while len(bidding := np.flatnonzero(states["current"]["phase"] < PLAY)):
        try_step(states, bidding, bidder.act(Views(views_at(states, bidding))))
    views = states["current"]
    states = states.compress((views["phase"] == PLAY) & (views["sitting_out"] == 0))
    return lambda: len(solve_tricks(states))


def real_choices(number):
    """Views with more than one legal action, from all stages of the heuristic's games."""
    env, player = BatchEnv(2 * number + 64), make("heuristic")
    env.reset(0)
    for _ in range(150):
        env.step(player.act(env.views()))
    records = env.views().records
    return Views(records.compress(records["legal"] & (records["legal"] - 1) != 0)[:number])
