"""One-step lookahead: Monte Carlo rollouts of a blueprint policy over a belief's worlds.

This is the rollout algorithm of Tesauro and Galperin (1996), applied to hidden cards as in the
single-agent search of SPARTA (Lerer et al., 2020). In a rollout each seat sees only its own view.
"""

from collections.abc import Sequence

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.rollout.lineup import Lineup
from euchre_agents.search.beliefs import Belief, infer_belief
from euchre_agents.search.opponent_model import OpponentModel
from euchre_agents.search.position import Position
from euchre_agents.search.rollout_results import RolloutResults
from euchre_env.core.engine import EUCHRE_POINTS
from euchre_env.errors import EuchreError, whole_number

MAX_WORLDS = 100_000
_LEAST_HANDS = 200
# To reach a target error, a first round estimates each action's variance. Later rounds grow by a
# bounded factor, so that a variance that was overestimated at first wastes little.
_PILOT_WORLDS = 600
_LEAST_GROWTH = 1.02
_MOST_GROWTH = 4


class Lookahead:
    """Rolls a seat's actions out, with `blueprint` in that seat and an `OpponentModel` in the rest.

    The blueprint always plays greedily. Its advantages describe the greedy policy. Also, a belief
    that lists every possible world gives a standard error of 0, which needs deterministic rollouts.
    """

    def __init__(self, blueprint: Agent, opponents: Agent | None = None) -> None:
        for agent in (blueprint, opponents or blueprint):
            if not isinstance(agent, Agent):
                raise EuchreError(f"looking ahead takes agents: pass make({agent!r:.60})")
        if not isinstance(blueprint, NetworkAgent):
            raise EuchreError(
                f"looking ahead takes a trained network, which {blueprint.name} is not"
            )
        self.blueprint = blueprint.at_temperature(0)
        self.model = OpponentModel(self.blueprint, opponents)

    def infer_belief(
        self,
        position: Position,
        worlds: int,
        seed: int,
        hands_per_world: float = 3,
        threads: int = 1,
    ) -> Belief:
        """The belief at `position`, with at most `worlds` worlds.

        For each move, the opponent model is evaluated on a sample of the mover's possible hands,
        whose size is `hands_per_world` times `worlds`.
        """
        worlds = whole_number("deals", worlds, 1, MAX_WORLDS)
        hands = max(_LEAST_HANDS, round(hands_per_world * worlds))
        models = self.model.by_seat(position.viewer)
        return infer_belief(position, models, worlds, hands, seed, threads)

    def evaluate(
        self,
        belief: Belief,
        actions: Sequence[int],
        threads: int = 1,
        target_error: float = 0,
        lineup: Lineup | None = None,
    ) -> RolloutResults:
        """Roll each action out in all the worlds.

        With a `target_error`, an action's rollouts stop once the standard error of its mean points
        is that small. A `lineup` replaces the opponent model's own, and has the same agents.
        """
        results = RolloutResults.empty(belief, len(actions))
        worlds = len(belief.states)
        counts = np.full(len(actions), min(worlds, _PILOT_WORLDS) if target_error else worlds)
        while (counts > results.counts).any():
            results.roll_out(lineup or self.model.lineup, np.array(actions), counts, threads)
            if target_error:
                _, errors = results.estimate(results.points, rare_deviation=EUCHRE_POINTS)
                variance_ratio = (errors / target_error) ** 2
                bounded_ratio = np.clip(variance_ratio, _LEAST_GROWTH, _MOST_GROWTH)
                growth = np.where(variance_ratio > 1, bounded_ratio, 1)
                counts = np.minimum(np.ceil(results.counts * growth).astype(int), worlds)
        return results
