"""The work done for each table between calls of a network. `devices` runs it on a CPU or a GPU.

Every kernel takes the number of its row first. `tables` lists the tables that rows stand for.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from euchre_agents.bots.bot import NOT_A_BOT, bot_action
from euchre_agents.network.features import encode_observation, encode_ranked
from euchre_env import engine
from euchre_env.actions import ACTIONS
from euchre_env.bits import lowest, without_lowest
from euchre_env.chance import uniform
from euchre_env.jit import entry_point, jitable
from euchre_env.state import NONE, OVER, PLAY, Array

Kernel = Callable[..., None]


@jitable
def advance(
    row: int, states: Array, seats: Array, bots: Array, stop_early: bool, waiting_for: Array
) -> None:
    """Make bots' moves and forced moves, until another agent has a choice or the hand is over."""
    state = states[row]
    view = state.current
    while view.phase != OVER:
        bot = bots[seats[row, view.turn]]
        if stop_early and view.phase == PLAY and engine.result_is_certain(view):
            engine.settle(view)
        elif not without_lowest(view.legal):
            engine.step(state, lowest(view.legal))
        elif bot.kind != NOT_A_BOT:
            engine.step(state, bot_action(bot, view))
        else:
            break
    waiting_for[row] = NONE if view.phase == OVER else seats[row, view.turn]


@jitable
def step(row: int, states: Array, tables: Array, actions: Array) -> None:
    engine.step(states[tables[row]], actions[row])


@jitable
def look(row: int, states: Array, tables: Array, views: Array) -> None:
    views[row] = states[tables[row]].current


@jitable
def ranked_inputs(row: int, views: Array, inputs: Array, meanings: Array) -> None:
    encode_ranked(views[row], inputs[row], meanings[row])


@jitable
def observation_inputs(row: int, views: Array, inputs: Array, meanings: Array) -> None:
    encode_observation(views[row], inputs[row], meanings[row])


@jitable
def choose(
    row: int, views: Array, outputs: Array, meanings: Array, temperature: float, chosen: Array
) -> None:
    """Draw a legal output from softmax(outputs / temperature), by the view's own coins."""
    best = -math.inf
    for output in range(ACTIONS):
        action = meanings[row, output]
        if action != NONE:
            noise = -math.log(-math.log(uniform(views[row].seed, action))) if temperature else 0.0
            score = outputs[row, output] + temperature * noise
            if not score <= best:  # so that even a NaN leaves a legal choice
                best, chosen[row] = score, output


@cache
def cpu_loop(kernel: Kernel) -> Callable[[int, tuple[Any, ...]], None]:
    def loop(rows: int, arguments: tuple[Any, ...]) -> None:
        for row in range(rows):
            kernel(row, *arguments)

    loop.__qualname__ = f"{kernel.__name__}_loop"  # names its file in Numba's cache
    return entry_point(loop)
