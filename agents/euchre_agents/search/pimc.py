"""Perfect-information Monte Carlo (PIMC), also called determinization.

It samples worlds uniformly among those that fit the view, solves each as if every card were
visible, and takes the action with the best mean value.
"""

import hashlib

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.search.position import Position
from euchre_agents.search.solver.points import new_workspace
from euchre_agents.search.solver.solve import add_action_points
from euchre_env._support.bits import bit, has, lowest
from euchre_env._support.jit import entry_point
from euchre_env.core.actions import ACTIONS, PASS
from euchre_env.core.card_queries import weakest
from euchre_env.core.record_arrays import StateArray
from euchre_env.core.state import STATE, Array
from euchre_env.sampling import sample_states
from euchre_env.view import Views

DEFAULT_WORLDS = 50


class Pimc(Agent):
    """The PIMC agent, which solves `worlds` worlds for each decision."""

    batch_size = 2
    thread_safe = True

    def __init__(self, worlds: int = DEFAULT_WORLDS) -> None:
        self.worlds = worlds
        self.name = "pimc" if worlds == DEFAULT_WORLDS else f"pimc:{worlds}"
        self.fingerprint = hashlib.sha256(f"pimc:{worlds}".encode()).hexdigest()

    def act(self, views: Views) -> Array:
        require_turn(views)
        actions = np.empty(len(views), np.int64)
        for row in range(len(views)):
            position = Position.at(views.records, row)
            states = sample_states(position.record, self.worlds, position.seed)
            actions[row] = _best_action(states)
        return actions


@entry_point
def _best_action(states: StateArray) -> int:
    """The action with the most double-dummy points over `states`, the worlds of one position."""
    totals = np.zeros(ACTIONS, np.int64)
    scratch: StateArray = np.empty(1, STATE)  # type: ignore[assignment]
    workspace = new_workspace()
    for state in states:
        add_action_points(state, scratch, totals, workspace)

    view = states[0].current
    best_actions = 0
    best_total = totals[lowest(view.legal)]
    for action in range(ACTIONS):
        if not has(view.legal, action):
            continue
        if totals[action] > best_total:
            best_actions = bit(action)
            best_total = totals[action]
        elif totals[action] == best_total:
            best_actions |= bit(action)

    # A tie goes to the weakest card, or to the most cautious bid, which has the lowest id.
    are_cards = lowest(best_actions) < PASS
    return weakest(view.trump, best_actions) if are_cards else lowest(best_actions)
