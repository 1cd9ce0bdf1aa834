"""How the other players are taken to act: for a batch of views, each action's chance."""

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

# A stranger mostly agrees with the network or goes by the book, else comes within about so many
# points of the network's choice, and now and then does anything at all: no play rules a hand out.
AGREEMENT, BY_THE_BOOK, TEMPERATURE, SLIP = 0.65, 0.2, 0.08, 0.004
_KNOWN_SLIP = 1e-4  # keeps some worlds, should a known agent's coin flips have been missed


@cache
def book_player() -> Agent:
    """It stands for the rules of thumb that people play by."""
    return Bot("heuristic")


def unknown_policy_model(network: NetworkAgent) -> OpponentModel:
    def chances(views: Views) -> Array:
        advantages = network.advantages(views)
        odds = np.exp(advantages / TEMPERATURE)
        odds *= (1 - AGREEMENT - BY_THE_BOOK) / odds.sum(1, keepdims=True)
        odds[np.arange(len(views)), book_player().act(views)] += BY_THE_BOOK
        return odds + AGREEMENT * (advantages == 0) + SLIP  # type: ignore[no-any-return]

    return chances


def known_policy_model(agent: Agent) -> OpponentModel:
    """Each view has coin flips of its own, so an agent that draws lots is right on average."""
    return lambda views: np.eye(ACTIONS)[checked_actions(agent, views)] + _KNOWN_SLIP
