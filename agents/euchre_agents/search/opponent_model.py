"""Opponent models: how likely another player is to take each action.

Beliefs use them as likelihoods, for the partner as well as for the opponents.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import Bot
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.rollout.lineup import checked_actions
from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import Array
from euchre_env.view import Views

OpponentModel = Callable[[Views], Array]
"""Maps views to `[views, ACTIONS]` of positive likelihoods, which need not add up to 1."""

# An unknown policy is modelled as a mixture. The rest of its weight goes to a softmax.
_BLUEPRINT_WEIGHT = 0.65
_HEURISTIC_WEIGHT = 0.2
_TEMPERATURE = 0.08  # of that softmax, in points
# These are added to every action's likelihood, so that no move rules a hand out altogether.
_UNKNOWN_POLICY_FLOOR = 0.004
_KNOWN_POLICY_FLOOR = 1e-4


@cache
def heuristic_player() -> Agent:
    """The `heuristic` bot, which stands in for the rules of thumb that people play by."""
    return Bot("heuristic")


def unknown_policy_model(blueprint: NetworkAgent) -> OpponentModel:
    """A mixture of the blueprint's action, the heuristic's, and a softmax of the advantages."""

    def likelihoods(views: Views) -> Array:
        advantages = blueprint.advantages(views)
        mixture = np.exp(advantages / _TEMPERATURE)
        mixture *= (1 - _BLUEPRINT_WEIGHT - _HEURISTIC_WEIGHT) / mixture.sum(1, keepdims=True)
        mixture[np.arange(len(views)), heuristic_player().act(views)] += _HEURISTIC_WEIGHT
        is_blueprint_action = advantages == 0
        return mixture + _BLUEPRINT_WEIGHT * is_blueprint_action + _UNKNOWN_POLICY_FLOOR  # type: ignore[no-any-return]

    return likelihoods


def known_policy_model(agent: Agent) -> OpponentModel:
    """All the weight on the action that `agent` takes.

    Each view has random bits of its own, so a stochastic agent is modelled correctly on average.
    """

    def likelihoods(views: Views) -> Array:
        one_hot = np.eye(ACTIONS)[checked_actions(agent, views)]
        return one_hot + _KNOWN_POLICY_FLOOR

    return likelihoods
