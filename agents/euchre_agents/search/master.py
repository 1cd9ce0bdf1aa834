"""The champion with search."""

import hashlib
from contextlib import AbstractContextManager

import numpy as np

from euchre_agents.agent import Agent
from euchre_agents.network.outcomes import win
from euchre_agents.search.lookahead import Lookahead
from euchre_env.engine import result_is_certain
from euchre_env.state import PLAY, Array
from euchre_env.view import Views

DEFAULT_DEALS = 400
# In points:
WITHIN_REACH = 0.3  # an action that the network puts further behind its choice is not searched
NETWORK_ERROR = 0.08  # how far off the network's advantages typically are
EVIDENCE = 0.01  # the gain that it takes to leave the network's choice


class Master(Agent):
    """Weighs what search finds against what the network believes, each by its precision."""

    batch_size = 2
    thread_safe = True

    def __init__(self, champion: Agent, deals: int = DEFAULT_DEALS) -> None:
        self.lookahead, self.deals = Lookahead(champion), deals
        self.name = "master" if deals == DEFAULT_DEALS else f"master:{deals}"
        self.fingerprint = hashlib.sha256(f"{champion.fingerprint}:{deals}".encode()).hexdigest()

    def act(self, views: Views) -> Array:
        return np.array([self._choose(views[row : row + 1]) for row in range(len(views))], np.int64)

    def on_one_core(self) -> AbstractContextManager[None]:
        return self.lookahead.judge.on_one_core()

    def _choose(self, views: Views) -> int:
        view, believed = views.records[0], self.lookahead.judge.advantages(views)[0]
        actions = np.argsort(-believed, kind="stable")[: (believed > -WITHIN_REACH).sum()]
        if len(actions) == 1 or (view.phase == PLAY and result_is_certain(view)):
            return int(actions[0])
        trial = self.lookahead.try_actions(views.records, self.deals, view.seed, actions.tolist())
        rewards = trial.table(win)
        found, error = trial.mean(rewards - rewards[0])
        # One more deal that went otherwise, so that agreement among a few is not certainty.
        variance = error**2 + trial.weights.max() ** 2
        trust = NETWORK_ERROR**2 / (NETWORK_ERROR**2 + variance)
        gain = trust * found + (1 - trust) * believed[actions]
        return int(actions[gain.argmax() if gain.max() > EVIDENCE else 0])
