"""The `master` agent: a network that uses rollouts to choose between actions of similar value.

The network gives the mean of a Gaussian prior on each action's advantage, and rollouts update it.
Rollouts are allocated by racing: an action is dropped once it is clearly behind the leader.
Each rollout takes place in a world, which is one possible deal of the hidden cards.
"""

import hashlib
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.candidates import candidates_of
from euchre_agents.network.policy import MIN_ACTION_GAP
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.search.rollout_results import RolloutResults
from euchre_env._support.threads import map_in_threads, thread_count
from euchre_env.core.engine import result_is_certain, tricks_played
from euchre_env.core.state import PLAY, Array, ViewRecord
from euchre_env.view import Views

DEFAULT_WORLDS = 400
VERSION = 3  # The fingerprint includes this version of the search.
_FIRST_ROUND_WORLDS = 50  # Each later round of a race doubles the total.
_ELIMINATION_ERRORS = 2.0  # An action is dropped this many standard errors behind the leader.
# The prior's standard error grows by this much for each point behind the network's choice.
_ERROR_PER_POINT = 0.6
_RARE_DEVIATION = 1  # Standard errors include one pseudo-observation this many points off the mean.


class PriorUncertainty(NamedTuple):
    """How far the network's advantages are trusted at one stage of a hand, in points."""

    least_error: float  # the standard error of an advantage near 0
    pruning_threshold: float  # An action this far behind the network's choice is not searched.

    def errors(self, advantages: Array) -> Array:
        """The prior's standard error for each of the `advantages`, which are at most 0."""
        return self.least_error - _ERROR_PER_POINT * advantages


_BEFORE_THE_PLAY = PriorUncertainty(least_error=0.07, pruning_threshold=0.08)
_NO_SEARCH = PriorUncertainty(least_error=0, pruning_threshold=0)
# Later tricks depend more on details that the network misses, and their rollouts are shorter.
_BY_TRICK = (
    PriorUncertainty(least_error=0.05, pruning_threshold=0.06),
    PriorUncertainty(least_error=0.11, pruning_threshold=0.35),
    PriorUncertainty(least_error=0.2, pruning_threshold=0.9),
    PriorUncertainty(least_error=0.2, pruning_threshold=4),
    _NO_SEARCH,  # The last trick has no choices.
)


@dataclass(frozen=True)
class Search:
    """The actions that `master` takes in a batch of views, and the estimates behind them."""

    actions: Array  # int64 [views]: the choices
    values: Array  # [views, ACTIONS]: each action's expected reward in points; -inf if illegal
    errors: Array  # [views, ACTIONS]: standard errors of the differences from the network's choice
    worlds: Array  # int64 [views]: the number of worlds rolled out; 0 if there was no search


class _RaceResult(NamedTuple):
    baseline: float  # the mean reward of the network's choice, in points
    advantages: Array  # [actions]: the posterior means of the gains over that choice
    errors: Array  # [actions]: their posterior standard errors
    worlds: int


class Master(Agent):
    """A trained `network` with search, which rolls its best actions out in up to `worlds` worlds.

    If the policy of its `opponents` is given, it infers their cards by that policy and plays
    against it in the rollouts.
    """

    batch_size = 2

    def __init__(
        self, network: Agent, worlds: int = DEFAULT_WORLDS, opponents: Agent | None = None
    ) -> None:
        self.lookahead = Lookahead(network, opponents, mix_opponents=True)
        self.worlds = worlds
        self.name = "master" if worlds == DEFAULT_WORLDS else f"master:{worlds}"
        self.thread_safe = opponents is None or opponents.thread_safe
        blueprint = self.lookahead.blueprint
        parts = [blueprint] if opponents is None else [blueprint, opponents]
        if all(part.fingerprint is not None for part in parts):
            opponents_fingerprint = None if opponents is None else opponents.fingerprint
            identity = (VERSION, blueprint.fingerprint, worlds, opponents_fingerprint)
            self.fingerprint = hashlib.sha256(repr(identity).encode()).hexdigest()
            self.declares_fingerprint = any(part.declares_fingerprint for part in parts)

    def act(self, views: Views) -> Array:
        return self.search(views, threads=1).actions

    def search(self, views: Views, threads: int | None = None) -> Search:
        """Search each view, on all cores by default. A view's `seed` decides its worlds."""
        require_turn(views)
        is_candidate = candidates_of(views.records)
        priors = self._prior_advantages(views, is_candidate)
        values = priors + self.lookahead.blueprint.values(views)[:, None]
        errors = np.zeros_like(priors)
        worlds = np.zeros(len(views), np.int64)

        def search_row(row: int) -> None:
            prior = priors[row]
            uncertainty = _prior_uncertainty(views.records[row])
            alternatives = np.isfinite(prior) & (prior < 0)
            errors[row, alternatives] = uncertainty.errors(prior[alternatives])
            actions = np.flatnonzero(is_candidate[row] & (prior > -uncertainty.pruning_threshold))
            if len(actions) <= 1:
                return
            actions = actions[np.argsort(-prior[actions], kind="stable")]
            race = self._race(views.records[row:], actions, prior[actions], uncertainty)
            values[row] = prior + race.baseline  # Pruned actions keep their prior advantages.
            values[row, actions] = race.advantages + race.baseline
            errors[row, actions] = race.errors
            worlds[row] = race.worlds

        threads = thread_count(threads) if self.thread_safe else 1
        list(map_in_threads(search_row, range(len(views)), threads))
        return Search(values.argmax(1), values, errors, worlds)

    def on_one_core(self) -> AbstractContextManager[None]:
        return self.lookahead.blueprint.on_one_core()

    def _prior_advantages(self, views: Views, is_candidate: Array) -> Array:
        """`[views, ACTIONS]`: the network's advantages over its best candidate action.

        A network whose training did not restrict it to the candidates may prefer a non-candidate.
        That action is put just behind the best candidate.
        """
        advantages = self.lookahead.blueprint.advantages(views).astype(float)
        advantages -= np.where(is_candidate, advantages, -np.inf).max(1, keepdims=True)
        advantages[~is_candidate] = np.minimum(advantages[~is_candidate], -MIN_ACTION_GAP)
        return advantages

    def _race(
        self, views: Array, actions: Array, prior: Array, uncertainty: PriorUncertainty
    ) -> _RaceResult:
        """Roll `actions` out in rounds, until one is clearly best or the worlds run out.

        The position is the first of `views`. The first action is the network's choice, and `prior`
        has the advantages over it.
        """
        belief = self.lookahead.infer_belief(views, self.worlds, int(views["seed"][0]))
        worlds = len(belief.states)
        results = RolloutResults.empty(belief, len(actions))
        prior_variance = uncertainty.errors(prior) ** 2
        advantages = prior
        errors = np.zeros(len(actions))
        racing = np.ones(len(actions), bool)
        while racing.sum() > 1 and results.counts[0] < worlds:
            count = min(max(2 * results.counts[0], _FIRST_ROUND_WORLDS), worlds)
            racing[0] = True  # The others are measured against the network's choice.
            self.lookahead.roll_out(results, actions, np.where(racing, count, 0))
            rewards = results.rewards
            measured, measured_errors = results.estimate(
                rewards, baseline=0, rare_deviation=_RARE_DEVIATION
            )

            # The posterior weights the rollouts and the prior by their precisions.
            weight = prior_variance / (prior_variance + measured_errors**2)
            advantages = np.where(racing, weight * measured + (1 - weight) * prior, advantages)
            errors = np.where(racing, np.sqrt(weight) * measured_errors, errors)

            leader = advantages.argmax()
            margins = _ELIMINATION_ERRORS * np.maximum(errors, errors[leader])
            racing &= advantages + margins >= advantages[leader]
        mean_rewards, _ = results.estimate(rewards)
        return _RaceResult(mean_rewards[0], advantages, errors, results.counts[0])


def _prior_uncertainty(view: ViewRecord) -> PriorUncertainty:
    if view.phase != PLAY:
        return _BEFORE_THE_PLAY
    if result_is_certain(view):
        return _NO_SEARCH
    return _BY_TRICK[tricks_played(view)]
