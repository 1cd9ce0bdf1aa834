"""The judge's rollouts of one action, played again to keep their moves.

The judge keeps only each rollout's result, and stops as soon as that is certain. Its players are
deterministic, so a replay reaches the same result.
"""

import numpy as np

from euchre_agents.candidates import lowest_equivalent
from euchre_env.core.actions import action_id
from euchre_env.core.state_arrays import try_step, views_at
from euchre_env.view import Views
from euchre_evaluation.coach.judge import Evaluation, Option


def replay(evaluation: Evaluation, option: Option, worlds: slice) -> Views:
    """A view of each finished hand, after `option` in some of the belief's worlds."""
    action = action_id(option.action)
    rolled_out = lowest_equivalent(evaluation.views.records, action)
    belief = evaluation.results.belief
    states = belief.states[worlds].copy()
    tables = np.arange(len(states))
    try_step(states, tables, np.full(len(states), rolled_out))
    evaluation.lineup.play(states, belief.agents[worlds])

    # The judge plays only the lowest of cards that are alike. They can swap places in any hand.
    moves = states["current"]["move_action"]
    moves[:] = np.select([moves == rolled_out, moves == action], [action, rolled_out], moves)
    return Views(views_at(states, tables))
