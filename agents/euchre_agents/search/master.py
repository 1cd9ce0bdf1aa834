"""The champion with search."""

import hashlib
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.candidates import candidates_of
from euchre_agents.network.agent import LEAST_COST
from euchre_agents.search.lookahead import Lookahead, Trial
from euchre_env._support.threads import map_in_threads, thread_count
from euchre_env.core.engine import result_is_certain, tricks_played
from euchre_env.core.state import PLAY, Array, ViewRecord
from euchre_env.view import Views

DEFAULT_WORLDS = 400
VERSION = 3  # of the search, for the fingerprint
_FIRST_WORLDS = 50  # each later round tries as many again
_OUT_OF_THE_RACE = 2.0  # standard errors behind the leader


class Doubt(NamedTuple):
    """How far to doubt the network, in points."""

    least_error: float  # the typical error of its advantage for an action that it thinks as good
    reach: float  # an action that it puts further behind its own choice is not searched

    def errors(self, advantages: Array) -> Array:
        return self.least_error - _ERROR_PER_POINT * advantages


# Once a trick has been played, more hangs on details that the network blurs, and search is cheap.
BEFORE_THE_PLAY, SETTLED = Doubt(0.07, 0.08), Doubt(0, 0)
BY_TRICK = (Doubt(0.05, 0.06), Doubt(0.11, 0.35), Doubt(0.2, 0.9), Doubt(0.2, 4), SETTLED)
_ERROR_PER_POINT = 0.6


@dataclass(frozen=True)
class Search:
    """What `master` makes of a batch of views."""

    actions: Array  # int64 [views]: the choices
    values: Array  # [views, 33]: each action's expected reward in points; -inf if it is not legal
    errors: Array  # [views, 33]: standard errors, of the differences from the network's choice
    worlds: Array  # int64 [views]: deals played out; 0 where the network was sure


class Master(Agent):
    """A network with search, which weighs what it finds against what the network believes.

    If it is told its `opponents`, it reads their moves by their own policy and plays against it.
    """

    batch_size = 2

    def __init__(
        self, network: Agent, worlds: int = DEFAULT_WORLDS, opponents: Agent | None = None
    ) -> None:
        self.lookahead, self.worlds = Lookahead(network, opponents, hedge=True), worlds
        self.name = "master" if worlds == DEFAULT_WORLDS else f"master:{worlds}"
        self.thread_safe = opponents is None or opponents.thread_safe
        parts = [network] if opponents is None else [network, opponents]
        if all(part.fingerprint is not None for part in parts):
            origin = VERSION, network.fingerprint, worlds, opponents and opponents.fingerprint
            self.fingerprint = hashlib.sha256(repr(origin).encode()).hexdigest()
            self.declares_fingerprint = any(part.declares_fingerprint for part in parts)

    def act(self, views: Views) -> Array:
        return self.search(views, threads=1).actions

    def search(self, views: Views, threads: int | None = None) -> Search:
        """Search each view, on all cores by default. A view's `seed` decides its deals."""
        require_turn(views)
        network, sensible = self.lookahead.judge, candidates_of(views.records)
        believed = network.advantages(views).astype(float)
        believed -= np.where(sensible, believed, -np.inf).max(1, keepdims=True)
        believed[~sensible] = np.minimum(believed[~sensible], -LEAST_COST)
        values, errors = believed + network.values(views)[:, None], np.zeros_like(believed)
        worlds = np.zeros(len(views), np.int64)

        def search_row(row: int) -> None:
            doubt, own = _doubt(views.records[row]), believed[row]
            rivals = np.isfinite(own) & (own < 0)
            errors[row, rivals] = doubt.errors(own[rivals])
            close = np.flatnonzero(sensible[row] & (own > -doubt.reach))
            if len(close) > 1:
                close = close[np.argsort(-own[close], kind="stable")]
                found = self._race(views.records[row:], close, own[close], doubt.errors(own[close]))
                values[row] = own + found.baseline
                values[row, close], errors[row, close] = found.gains + found.baseline, found.errors
                worlds[row] = found.worlds

        cores = thread_count(threads) if self.thread_safe else 1
        list(map_in_threads(search_row, range(len(views)), cores))
        return Search(values.argmax(1), values, errors, worlds)

    def on_one_core(self) -> AbstractContextManager[None]:
        return self.lookahead.judge.on_one_core()

    def _race(self, views: Array, actions: Array, believed: Array, doubt: Array) -> "_Found":
        """Roll the network's choice, which is first, and its rivals out until one is clear."""
        belief = self.lookahead.believe(views, self.worlds, int(views["seed"][0]))
        trial, worlds = Trial.of(belief, len(actions)), len(belief.states)
        racing, gains, errors = np.ones(len(actions), bool), believed, np.zeros(len(actions))
        while racing.sum() > 1 and trial.tried[0] < worlds:
            count = min(max(2 * trial.tried[0], _FIRST_WORLDS), worlds)
            racing[0] = True  # it is the yardstick
            self.lookahead.roll_out(trial, belief.states, actions, count * racing)
            rewards = trial.equity.reward(trial.ends["points"])
            found, error = trial.mean(rewards, less=0, swing=1)
            trust = doubt**2 / (doubt**2 + error**2)
            gains = np.where(racing, trust * found + (1 - trust) * believed, gains)
            errors = np.where(racing, np.sqrt(trust) * error, errors)
            margins = _OUT_OF_THE_RACE * np.maximum(errors, errors[gains.argmax()])
            racing &= gains + margins >= gains.max()
        return _Found(trial.mean(rewards)[0][0], gains, errors, trial.tried[0])


class _Found(NamedTuple):
    baseline: float  # the value of the network's choice
    gains: Array  # on that
    errors: Array
    worlds: int


def _doubt(view: ViewRecord) -> Doubt:
    if view.phase != PLAY:
        return BEFORE_THE_PLAY
    return SETTLED if result_is_certain(view) else BY_TRICK[tricks_played(view)]
