"""Valuing the decisions at which a rated player departs from the reference."""

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.rollout.lineup import Lineup
from euchre_agents.search.beliefs import Belief
from euchre_agents.search.rollout_results import RolloutResults
from euchre_env.core import engine
from euchre_env.core.record_arrays import ViewArray, contiguous
from euchre_env.core.state import DISCARD, PLAY, Array, ViewRecord
from euchre_env.view import Views

STAGES = ("bids", "discard", "trick 1", "trick 2", "trick 3", "trick 4")
"""The bids are all decisions before the play but the discard. The fifth trick has no choices."""


def reference_actions(reference: Agent, view_records: ViewArray) -> Array:
    """The `[views]` actions that `reference` takes in the views, of which there may be none."""
    if not len(view_records):
        return np.zeros(0, np.int64)
    return reference.act(Views(contiguous(view_records)))


def expected_gain(belief: Belief, lineup: Lineup, action: int, reference_action: int) -> float:
    """The mover's net points after `action` less those after `reference_action`, over `belief`."""
    results = RolloutResults.empty(belief, 2)
    results.roll_out(lineup, np.array([action, reference_action]))
    taken, referenced = results.points @ belief.weights
    return float(taken - referenced)


def stage_of(view: ViewRecord) -> int:
    """The index into `STAGES` of a decision."""
    if view.phase == PLAY:
        return STAGES.index("trick 1") + int(engine.tricks_played(view))
    return STAGES.index("discard" if view.phase == DISCARD else "bids")
