"""The opponent model: which kind of player sits in each seat, and how each kind moves.

This is type-based reasoning (Albrecht and Stone, 2018). A player keeps its kind for the whole hand.
The moves so far give a posterior over the kinds, and the kind that explains a seat's moves in a
world also plays that seat in the world's rollouts. The two opponents are taken to be of one kind.
The partner is modelled too.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.bots.bot import Bot
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.rollout.lineup import AGENT_INDEX, Lineup
from euchre_env.core.engine import partner_of
from euchre_env.core.state import SEATS, Array
from euchre_env.view import Views

Likelihoods = Callable[[Views, Array, Array], Array]
"""`likelihoods(views, rows, actions)` is `[moves, kinds]`: each kind's chance of taking
`actions[i]` in `views[rows[i]]`."""


class SeatModel(NamedTuple):
    """The kinds of player that may sit in one seat."""

    agents: Array  # [kinds]: the index in a `Lineup` of the agent that plays each kind's rollouts
    prior: Array  # [kinds], adding up to 1
    likelihoods: Likelihoods


class Kind(NamedTuple):
    """A player who follows an agent, but now and then takes any action that is nearly as good."""

    agent: int
    noise: float  # the fraction of its moves that come from a softmax of the blueprint's advantages
    as_opponent: float  # its prior probability on the other team
    as_partner: float


# These are places in `OpponentModel.lineup`.
BLUEPRINT_INDEX, HEURISTIC_INDEX, CLUB_INDEX, KNOWN_OPPONENT_INDEX = range(4)
KINDS = (
    Kind(BLUEPRINT_INDEX, noise=0.02, as_opponent=0.17, as_partner=0.9),
    Kind(HEURISTIC_INDEX, noise=0.02, as_opponent=0.23, as_partner=0.02),
    Kind(CLUB_INDEX, noise=0.02, as_opponent=0.2, as_partner=0.02),
    # This is a sound player whose rules we do not know, such as a person.
    Kind(BLUEPRINT_INDEX, noise=0.4, as_opponent=0.4, as_partner=0.06),
)
_TEMPERATURE = 0.08  # of that softmax, in points
# The softmax leaves out the actions that the blueprint prunes. Many are equivalent to a good
# action, so they get this chance.
_PRUNED_CHANCE = 0.1
# These are added to the softmax and to a known policy, so that no move rules a hand out altogether.
_FLOOR = 0.02
_KNOWN_OPPONENT_FLOOR = 1e-4


class OpponentModel:
    """The other three players, as `KINDS`. If the policy of the `opponents` is given, it is used.

    The seat that does the modelling, the viewer, plays as the greedy `blueprint`.
    """

    def __init__(self, blueprint: NetworkAgent, opponents: Agent | None = None) -> None:
        self._blueprint = blueprint
        self._bots = [Bot("heuristic"), Bot("club")]
        known = [] if opponents is None else [opponents]
        self.lineup = Lineup([blueprint, *self._bots, *known])

        agents, self._noise, as_opponent, as_partner = map(np.array, zip(*KINDS, strict=True))
        self._agents = agents.astype(AGENT_INDEX)
        self._partner = SeatModel(self._agents, as_partner, self._likelihoods)
        self._opponent = SeatModel(self._agents, as_opponent, self._likelihoods)
        if opponents is not None:
            self._opponent = known_player(opponents, KNOWN_OPPONENT_INDEX, _KNOWN_OPPONENT_FLOOR)

    def by_seat(self, viewer: int) -> list[SeatModel]:
        """Each seat's model. The viewer's own serves to infer a discard that its view omits."""
        team = (viewer, partner_of(viewer))
        return [self._partner if seat in team else self._opponent for seat in range(SEATS)]

    def _likelihoods(self, views: Views, rows: Array, actions: Array) -> Array:
        softmax = self._blueprint.probabilities(views, _TEMPERATURE)
        choices = np.array([softmax.argmax(1), *(bot.act(views) for bot in self._bots)])
        follows_agent = choices.take(rows, 1)[self._agents] == actions
        chances = softmax[rows, actions]
        noisy_chances = np.where(chances > 0, chances + _FLOOR, _PRUNED_CHANCE)
        return (1 - self._noise) * follows_agent.T + self._noise * noisy_chances[:, None]  # type: ignore[no-any-return]


def known_player(agent: Agent, index: int, floor: float = 0) -> SeatModel:
    """The model of a seat that `agent` is known to play. `index` is its place in the `Lineup`."""
    likelihoods = partial(_policy_likelihoods, agent, floor)
    return SeatModel(np.array([index], AGENT_INDEX), np.ones(1), likelihoods)


def _policy_likelihoods(
    agent: Agent, floor: float, views: Views, rows: Array, actions: Array
) -> Array:
    return agent.probabilities(views)[rows, actions, None] + floor
