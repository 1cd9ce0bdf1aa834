"""Workloads for OpenSpiel's euchre, which mirror ours in `workloads.py`."""

import random
from time import perf_counter

import open_spiel.python.games.team_dominoes  # noqa: F401 - This registers the game.
import pyspiel
from shimmy import OpenSpielCompatibilityV0

from benchmarks.timing import Workload
from benchmarks.workloads import PLAYOUT_DEALS, aec_steps
from euchre_env.core.state import SEATS

HANDS_PER_CALL = 1000


def bot_hands() -> Workload:
    """Count the hands that four random bots play in C++."""
    game = pyspiel.load_game("euchre")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(SEATS)]

    def work() -> int:
        for seed in range(HANDS_PER_CALL):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
        return HANDS_PER_CALL

    return work


def pyspiel_playouts() -> Workload:
    """Count the steps of random playouts. Cloning the state and choosing actions are timed too."""
    game = pyspiel.load_game("euchre")
    roots = [_dealt_state(game) for _ in range(PLAYOUT_DEALS)]

    def work() -> int:
        steps = 0
        for root in roots:
            state = root.clone()
            while not state.is_terminal():
                state.apply_action(random.choice(state.legal_actions()))
                steps += 1
        return steps

    return work


def pyspiel_steps() -> Workload:
    """Count steps with an observation and a mask. Dealing and choosing actions are not timed."""
    game = pyspiel.load_game("euchre")

    def work() -> tuple[int, float]:
        state = _dealt_state(game)
        steps = 0
        seconds = 0.0
        while not state.is_terminal():
            action = random.choice(state.legal_actions())
            start = perf_counter()
            state.information_state_tensor()
            state.legal_actions_mask()
            state.apply_action(action)
            seconds += perf_counter() - start
            steps += 1
        return steps, seconds

    return work


def python_game_playouts(name: str) -> Workload:
    """Count the steps of random playouts of a game from its start, with the chance nodes."""
    game = pyspiel.load_game(name)

    def work() -> int:
        state = game.new_initial_state()
        steps = 0
        while not state.is_terminal():
            if state.is_chance_node():
                action, _ = random.choice(state.chance_outcomes())
            else:
                action = random.choice(state.legal_actions())
            state.apply_action(action)
            steps += 1
        return steps

    return work


def shimmy_steps() -> Workload:
    """Count the steps of Shimmy's PettingZoo wrapper."""
    return aec_steps(OpenSpielCompatibilityV0(game_name="euchre"))


def _dealt_state(game: pyspiel.Game) -> pyspiel.State:
    """Return a random deal at its first bid. OpenSpiel deals card by card, at chance nodes."""
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(random.choice(state.legal_actions()))
    return state
