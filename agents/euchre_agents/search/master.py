"""The `master` agent: it plays a network's action, unless rollouts show a clearly better one.

Inferring the hidden cards is costly, so cheap rollouts first screen out the actions that can hardly
gain. The others race against the network's choice, and one that is dropped stays dropped.

The constants below are tuned, not derived, and no script reproduces their choice. A change to one
needs a new `VERSION`, and `python -m benchmarks search-gain` measures its effect.
Two reasons are on record. Nearly all of the gain lies in the later tricks, which `_LEAST_UPSIDE`
and `THOROUGH_WORLDS` follow. `_CLEAR_GAIN` is 0.025 because, at 0.01 and with more trust in the
known kinds of player, the search did poorly against opponents outside its model.
"""

import hashlib
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.candidates import candidates_of
from euchre_agents.network.policy import MIN_ACTION_GAP
from euchre_agents.search.beliefs import uniform_belief
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.search.opponent_model import HEURISTIC_INDEX
from euchre_agents.search.position import Position
from euchre_agents.search.rollout_results import RolloutResults
from euchre_env._support.threads import map_in_threads, thread_count
from euchre_env.core.engine import result_is_certain, tricks_played
from euchre_env.core.state import PLAY, Array, ViewRecord
from euchre_env.view import Views

DEFAULT_WORLDS = 400
# With fewer worlds than this, rollouts are too noisy to improve the bids, the discard and the first
# trick. Those stages are then not searched.
THOROUGH_WORLDS = 800
VERSION = 4  # The fingerprint includes this version of the search.

_SCREENING_WORLDS = 128
# The screening's upside shrinks by a factor of e for every so many points that the network
# expects an action to lose.
_UPSIDE_DECAY_POINTS = 0.5
# An action needs so many points of upside to be searched, by trick. Later tricks depend more on
# details that the network misses, and cost less to search. The bids count as the first trick.
_LEAST_UPSIDE = (0.15, 0.15, 0.008, 0.003)

_FIRST_ROUND_WORLDS = 50  # Each later round of a race doubles the total.
_HANDS_PER_WORLD = 0.75  # The belief keeps this many of each seat's possible hands for each world.
_RARE_DEVIATION = 1  # Standard errors include one pseudo-observation this many points off the mean.
_ELIMINATION_Z = 1.5  # An action is dropped or accepted by this many standard errors.
# A gain is clear if it exceeds so many points by so many standard errors. A smaller one is not
# worth a move that the partner will misread.
_CLEAR_GAIN = 0.025
_ACCEPTANCE_Z = 0.5

# The network's own advantages err by about so many points, plus this fraction of their size.
_NETWORK_ERROR = 0.1
_NETWORK_ERROR_FRACTION = 0.4


@dataclass(frozen=True)
class Search:
    """The actions that `master` takes in a batch of views, and the estimates behind them."""

    actions: Array  # int64 [views]: the choices
    values: Array  # [views, ACTIONS]: each action's expected reward in points; -inf if illegal
    errors: Array  # [views, ACTIONS]: standard errors of the differences from the network's choice
    worlds: Array  # int64 [views]: the number of worlds rolled out; 0 if there was no search


class _Race(NamedTuple):
    """The outcome of a race. Action 0 is the network's choice."""

    winner: int  # an index into the actions
    values: Array  # [actions]: the mean rewards, in points
    errors: Array  # [actions]: the standard errors of their gaps to action 0
    worlds: int


class Master(Agent):
    """A trained `network` with search, which rolls its best actions out in up to `worlds` worlds.

    If the policy of its `opponents` is given, it infers their cards by that policy and plays
    against it in the rollouts.

    docs/methods/search.md#master has the method.
    """

    batch_size = 2

    def __init__(
        self, network: Agent, worlds: int = DEFAULT_WORLDS, opponents: Agent | None = None
    ) -> None:
        self.lookahead = Lookahead(network, opponents)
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
        advantages = self._advantages(views, is_candidate)
        gaps = np.where(np.isfinite(advantages), -advantages, 0)
        found = Search(
            actions=advantages.argmax(1),
            values=advantages + self.lookahead.blueprint.values(views)[:, None],
            errors=np.where(gaps > 0, _NETWORK_ERROR + _NETWORK_ERROR_FRACTION * gaps, 0),
            worlds=np.zeros(len(views), np.int64),
        )

        def search_row(row: int) -> None:
            position = Position.at(views.records, row)
            if not self._searches(position.view):
                return
            candidates = np.flatnonzero(is_candidate[row])
            candidates = candidates[np.argsort(gaps[row, candidates], kind="stable")]
            actions = self._screen(position, candidates, gaps[row, candidates])
            if len(actions) == 1:
                return
            race = self._race(position, actions)
            found.actions[row] = actions[race.winner]
            found.values[row] = advantages[row] + race.values[0]
            found.values[row, actions] = race.values
            found.errors[row, actions] = race.errors
            found.worlds[row] = race.worlds

        threads = thread_count(threads) if self.thread_safe else 1
        rows_with_a_choice = np.flatnonzero(is_candidate.sum(1) > 1).tolist()
        list(map_in_threads(search_row, rows_with_a_choice, threads))
        return found

    def on_one_core(self) -> AbstractContextManager[None]:
        return self.lookahead.blueprint.on_one_core()

    def _advantages(self, views: Views, is_candidate: Array) -> Array:
        """`[views, ACTIONS]`: the network's advantages over its best candidate action.

        A network whose training did not restrict it to the candidates may prefer a non-candidate.
        That action is put just behind the best candidate.
        """
        advantages = self.lookahead.blueprint.advantages(views).astype(float)
        advantages -= np.where(is_candidate, advantages, -np.inf).max(1, keepdims=True)
        advantages[~is_candidate] = np.minimum(advantages[~is_candidate], -MIN_ACTION_GAP)
        return advantages

    def _searches(self, view: ViewRecord) -> bool:
        if view.phase == PLAY and tricks_played(view) > 0:
            return not result_is_certain(view)
        return self.worlds >= THOROUGH_WORLDS

    def _screen(self, position: Position, actions: Array, gaps: Array) -> Array:
        """Keep the network's choice, `actions[0]`, and the actions that have enough upside.

        An action's upside is what it would gain over that choice if it were taken in just the
        worlds where it is better. It is measured with `heuristic` in every seat and no inference.
        `gaps` says how many points the network expects each action to lose.
        """
        belief = uniform_belief(position, _SCREENING_WORLDS, HEURISTIC_INDEX, position.seed)
        results = RolloutResults.empty(belief, len(actions))
        results.roll_out(self.lookahead.model.lineup, actions)
        rewards = results.rewards
        upsides = np.maximum(rewards - rewards[0], 0).mean(1) * np.exp(-gaps / _UPSIDE_DECAY_POINTS)
        is_kept = upsides >= _LEAST_UPSIDE[tricks_played(position.view)]
        is_kept[0] = True
        return actions[is_kept]  # type: ignore[no-any-return]

    def _race(self, position: Position, actions: Array) -> _Race:
        """Roll `actions` out in rounds, until the choice is settled or the worlds run out.

        `actions[0]` is the network's choice.
        """
        belief = self.lookahead.infer_belief(position, self.worlds, position.seed, _HANDS_PER_WORLD)
        results = RolloutResults.empty(belief, len(actions))
        gains = np.zeros(len(actions))
        errors = np.zeros(len(actions))
        counts = np.zeros(len(actions), int)
        racing = np.arange(1, len(actions))
        while len(racing) and counts[0] < len(belief.states):
            counts[[0, *racing]] = min(max(2 * counts[0], _FIRST_ROUND_WORLDS), len(belief.states))
            results.roll_out(self.lookahead.model.lineup, actions, counts)
            new_gains, new_errors = results.estimate(results.rewards, 0, _RARE_DEVIATION)
            gains[racing] = new_gains[racing]
            errors[racing] = new_errors[racing]

            margins = _ELIMINATION_Z * errors
            to_beat = max(_CLEAR_GAIN, gains[racing].max())
            racing = racing[(gains + margins)[racing] >= to_beat]
            if len(racing) == 1 and (gains - margins)[racing] > _CLEAR_GAIN:
                break

        cautious_gains = gains - _ACCEPTANCE_Z * errors
        cautious_gains[0] = _CLEAR_GAIN
        winner = max([0, *racing], key=lambda action: cautious_gains[action])
        means, _ = results.estimate(results.rewards)
        return _Race(winner, means[0] + gains, errors, counts[0])
