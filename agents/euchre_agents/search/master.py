"""The champion with search."""

import hashlib
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.candidates import candidates
from euchre_agents.search.lookahead import Lookahead
from euchre_env._support.bits import to_list
from euchre_env.core.engine import result_is_certain, tricks_played
from euchre_env.core.state import PLAY, Array
from euchre_env.view import Views

DEFAULT_WORLDS = 200
EVIDENCE = 0.01  # the gain, in points, that it takes to leave the network's choice


class Doubt(NamedTuple):
    """How far to doubt the network, in points."""

    error: float  # the typical error of its advantages
    reach: float  # an action that it puts further behind its own choice is not searched


# Once a trick has been played, more hangs on details that the network blurs, and search is cheap.
EARLY, LATE = Doubt(error=0.08, reach=0.12), Doubt(error=0.15, reach=0.45)


class Master(Agent):
    """Weighs what search finds against what the network believes, each by its precision."""

    batch_size = 2
    thread_safe = True

    def __init__(self, champion: Agent, worlds: int = DEFAULT_WORLDS) -> None:
        self.lookahead, self.worlds = Lookahead(champion), worlds
        self.name = "master" if worlds == DEFAULT_WORLDS else f"master:{worlds}"
        self.fingerprint = hashlib.sha256(f"{champion.fingerprint}:{worlds}".encode()).hexdigest()

    def act(self, views: Views) -> Array:
        require_turn(views)
        return np.array([self._choose(views[row : row + 1]) for row in range(len(views))], np.int64)

    def on_one_core(self) -> AbstractContextManager[None]:
        return self.lookahead.judge.on_one_core()

    def _choose(self, views: Views) -> int:
        view = views.records[0]
        believed = self.lookahead.judge.advantages(views)[0]
        doubt = LATE if tricks_played(view) else EARLY
        sensible = np.array(to_list(candidates(view)))
        believed -= believed[sensible].max()
        close = sensible[believed[sensible] > -doubt.reach]
        actions = close[np.argsort(-believed[close], kind="stable")]
        if len(actions) == 1 or (view.phase == PLAY and result_is_certain(view)):
            return int(actions[0])
        trial = self.lookahead.try_actions(views.records, self.worlds, view.seed, actions.tolist())
        rewards = trial.win_chances * trial.stakes.scale
        found, error = trial.mean(rewards - rewards[0])
        # One more world that went otherwise, so that agreement among a few is not certainty.
        variance = error**2 + trial.weights.max() ** 2
        trust = doubt.error**2 / (doubt.error**2 + variance)
        gain = trust * found + (1 - trust) * believed[actions]
        return int(actions[gain.argmax() if gain.max() > EVIDENCE else 0])
