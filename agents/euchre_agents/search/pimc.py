"""Perfect-information Monte Carlo: deal the hidden cards, solve each world, take the best mean."""

import hashlib

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.search.sampler import sample_states
from euchre_agents.search.solver.points import new_workspace
from euchre_agents.search.solver.solve import add_action_points
from euchre_env._support.bits import bit, has, lowest
from euchre_env._support.jit import entry_point
from euchre_env.core.actions import ACTIONS, PASS
from euchre_env.core.card_queries import weakest
from euchre_env.core.state import STATE, Array
from euchre_env.view import Views

DEFAULT_WORLDS = 50


class Pimc(Agent):
    batch_size = 2
    thread_safe = True

    def __init__(self, worlds: int = DEFAULT_WORLDS) -> None:
        self.worlds = worlds
        self.name = "pimc" if worlds == DEFAULT_WORLDS else f"pimc:{worlds}"
        self.fingerprint = hashlib.sha256(f"pimc:{worlds}".encode()).hexdigest()

    def act(self, views: Views) -> Array:
        require_turn(views)
        actions = np.empty(len(views), np.int64)
        for row, seed in enumerate(views.records["seed"].tolist()):
            actions[row] = _best_action(sample_states(views.records[row:], self.worlds, seed))
        return actions


@entry_point
def _best_action(states: Array) -> int:
    totals, scratch, work = np.zeros(ACTIONS, np.int64), np.empty(1, STATE), new_workspace()
    for state in states:
        add_action_points(state, scratch, totals, work)
    view = states[0].current
    best, most = 0, totals[lowest(view.legal)]
    for action in range(ACTIONS):
        if has(view.legal, action) and totals[action] >= most:
            best = bit(action) | best * (totals[action] == most)
            most = totals[action]
    # Among equals, the cheapest card or the most modest bid.
    return weakest(view.trump, best) if lowest(best) < PASS else lowest(best)
