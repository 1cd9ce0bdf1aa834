"""One-step lookahead: Monte Carlo rollouts of a blueprint policy over a belief's worlds.

This is the rollout algorithm of Tesauro and Galperin (1996), applied to hidden cards as in the
single-agent search of SPARTA (Lerer et al., 2020). A world is one possible deal of the hidden
cards. In a rollout each seat sees only its own view.
"""

from collections.abc import Sequence

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.rollout.lineup import AGENT_INDEX, Lineup
from euchre_agents.search.beliefs import Belief, infer_belief
from euchre_agents.search.opponent_model import (
    heuristic_player,
    known_policy_model,
    unknown_policy_model,
)
from euchre_agents.search.rollout_results import RolloutResults
from euchre_env._support.threads import map_in_threads, slices
from euchre_env.core.engine import EUCHRE_POINTS, team_of
from euchre_env.core.state import SEATS, Array
from euchre_env.core.state_arrays import try_step
from euchre_env.errors import EuchreError, whole_number

MAX_WORLDS = 100_000

# For each move, the opponent model is evaluated on a limited number of a seat's possible hands.
# The limit is `_HANDS_PER_WORLD` times the number of worlds, but no less than `_LEAST_HANDS`.
_HANDS_PER_WORLD = 3
_LEAST_HANDS = 200
# These are the numbers of rollouts in a batch. Small batches spread evenly over several threads.
_SERIAL_BATCH = 4096
_PARALLEL_BATCH = 128
# To reach a target error, a first round estimates each action's variance. Later rounds grow by a
# bounded factor, so that a variance that was overestimated at first wastes little.
_PILOT_WORLDS = 600
_LEAST_GROWTH = 1.02
_MOST_GROWTH = 4

_BLUEPRINT, _OPPONENT = range(2)  # indices into the agents of `Lookahead._lineup`
# With `mix_opponents`, the heuristic plays the opponents in one world in this many.
_HEURISTIC_PERIOD = 4


class Lookahead:
    """Rolls actions out with `blueprint` in every seat, or with `opponents` on the other team.

    With `mix_opponents`, the heuristic plays unknown opponents in a quarter of the worlds, so that
    an action which works only against the blueprint counts for less.

    The blueprint always plays greedily. Its advantages describe the greedy policy. Also, a belief
    that lists every possible world gives a standard error of 0, which needs deterministic rollouts.
    """

    def __init__(
        self, blueprint: Agent, opponents: Agent | None = None, mix_opponents: bool = False
    ) -> None:
        if not isinstance(blueprint, NetworkAgent):
            raise EuchreError(
                f"looking ahead takes a trained network, which {blueprint.name} is not"
            )
        self.blueprint = blueprint.at_temperature(0)
        self._known_opponents = opponents
        self._mix_opponents = mix_opponents
        self._lineup = Lineup([self.blueprint, opponents or heuristic_player()])

    def infer_belief(self, views: Array, worlds: int, seed: int, threads: int = 1) -> Belief:
        """The belief for the first of `views`, with at most `worlds` worlds."""
        worlds = whole_number("deals", worlds, 1, MAX_WORLDS)
        our_model = unknown_policy_model(self.blueprint)
        their_model = our_model
        if self._known_opponents is not None:
            their_model = known_policy_model(self._known_opponents)
        models = [their_model if opposes else our_model for opposes in _opposing_seats(views)]
        hands = max(_LEAST_HANDS, _HANDS_PER_WORLD * worlds)
        return infer_belief(views, models, worlds, hands, seed, threads)

    def evaluate(
        self, belief: Belief, actions: Sequence[int], threads: int = 1, target_error: float = 0
    ) -> RolloutResults:
        """Roll each action out in all the worlds.

        With a `target_error`, an action's rollouts stop once the standard error of its mean points
        is that small.
        """
        results = RolloutResults.empty(belief, len(actions))
        worlds = len(belief.states)
        counts = np.full(len(actions), min(worlds, _PILOT_WORLDS) if target_error else worlds)
        while (counts > results.counts).any():
            self.roll_out(results, np.array(actions), counts, threads)
            if target_error:
                _, errors = results.estimate(results.points, rare_deviation=EUCHRE_POINTS)
                variance_ratio = (errors / target_error) ** 2
                bounded_ratio = np.clip(variance_ratio, _LEAST_GROWTH, _MOST_GROWTH)
                growth = np.where(variance_ratio > 1, bounded_ratio, 1)
                counts = np.minimum(np.ceil(results.counts * growth).astype(int), worlds)
        return results

    def roll_out(
        self, results: RolloutResults, actions: Array, counts: Array, threads: int = 1
    ) -> None:
        """Add to `results` until `actions[i]` is rolled out in the first `counts[i]` worlds."""
        states = results.belief.states
        new_worlds = [np.arange(*span) for span in zip(results.counts, counts, strict=True)]
        # Each rollout has its action's row in `rows`, and its world in `worlds`.
        rows = np.repeat(np.arange(len(actions)), list(map(len, new_worlds)))
        worlds = np.concatenate(new_worlds)
        seats = self._seating(states, worlds)

        def play(batch: slice) -> None:
            tables = states.take(worlds[batch])
            try_step(tables, np.arange(len(tables)), actions[rows[batch]])
            self._lineup.play(tables, seats[batch], stop_early=True)
            results.record(tables, rows[batch], worlds[batch])

        batch_size = _PARALLEL_BATCH if threads > 1 else _SERIAL_BATCH
        list(map_in_threads(play, slices(len(rows), batch_size), threads))
        np.maximum(results.counts, counts, out=results.counts)

    def _seating(self, states: Array, worlds: Array) -> Array:
        """`[rollouts, SEATS]`: the index of each seat's agent, given each rollout's world."""
        if self._known_opponents is None and self._mix_opponents:
            replace_opponents = (worlds + 1) % _HEURISTIC_PERIOD == 0
        else:
            replace_opponents = np.full(len(worlds), self._known_opponents is not None)
        replaced = np.outer(replace_opponents, _opposing_seats(states["current"]))
        return np.where(replaced, _OPPONENT, _BLUEPRINT).astype(AGENT_INDEX)


def _opposing_seats(views: Array) -> list[bool]:
    """For each seat, whether it plays against the seat of the first of `views`."""
    return [team_of(seat) != team_of(views["seat"][0]) for seat in range(SEATS)]
