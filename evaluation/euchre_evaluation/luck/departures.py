"""Finding the decisions at which a rated player departs from the reference, and valuing them."""

from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.rollout.lineup import Lineup
from euchre_agents.search.beliefs import Belief
from euchre_agents.search.rollout_results import RolloutResults
from euchre_env._support.bits import has, without_lowest
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core import engine
from euchre_env.core.state import DISCARD, MAX_MOVES, PLAY, STATE, TEAMS, Array, State, ViewRecord
from euchre_env.view import Views

STAGES = ("bids", "discard", "trick 1", "trick 2", "trick 3", "trick 4")
"""The bids are all decisions before the play but the discard. The fifth trick has no choices."""


class Decisions(NamedTuple):
    """Decisions from finished hands, in the order of play. Every field is `[decisions]`."""

    positions: Array  # STATE records of the table just before the move
    actions: Array  # the actions that were taken
    hands: Array  # the index of each one's hand


def decisions_in(hands: Array, seats: int) -> Decisions:
    """Replay the STATE records `hands`, and return the decisions of the bit set of `seats`.

    A forced move is no decision, and neither is one made after the hand's points were certain.
    """
    positions = np.empty(len(hands) * MAX_MOVES, STATE)
    actions, rows = _replay(hands, seats, positions)
    return Decisions(positions[: len(rows)], actions, rows)


def reference_actions(reference: Agent, views: Array) -> Array:
    """The `[views]` actions that `reference` takes in VIEW records, of which there may be none."""
    if not len(views):
        return np.zeros(0, np.int64)
    return reference.act(Views(np.ascontiguousarray(views)))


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


@inlined
def can_matter(view: ViewRecord) -> bool:
    """Whether the seat to act has a choice that may change the hand's points."""
    is_decided = view.phase == PLAY and engine.result_is_certain(view)
    return without_lowest(view.legal) != 0 and not is_decided


@inlined
def restart_hand(state: State) -> None:
    """Take a hand's points back off the score, and deal `state.deck` with the same dealer."""
    for team in range(TEAMS):
        state.current.score[team] -= state.current.points[team]
    engine.deal(state, state.current.dealer)


@entry_point
def _replay(hands: Array, seats: int, positions: Array) -> tuple[Array, Array]:
    actions = np.empty(len(positions), np.int64)
    rows = np.empty(len(positions), np.int64)
    count = 0
    tables = hands.copy()
    for row, table in enumerate(tables):
        restart_hand(table)
        for move in range(hands[row].current.moves):
            action = engine.action_at(hands[row], move)
            if has(seats, table.current.turn) and can_matter(table.current):
                positions[count] = table
                actions[count] = action
                rows[count] = row
                count += 1
            engine.step(table, action)
    return actions[:count], rows[:count]
