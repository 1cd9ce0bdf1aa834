"""The exact action probabilities of the rule-based bots that make random choices."""

import numpy as np

from euchre_agents.agent import legal_masks, one_hot
from euchre_agents.bots.bot import NOVICE, RANDOM, Bot
from euchre_env.core.rng import RANDOM_BITS
from euchre_env.core.state import PLAY, Array
from euchre_env.view import Views

STOCHASTIC_BOTS = ("random", "random-cards", "novice")
_HIGHEST_SEED = (1 << RANDOM_BITS) - 1


class StochasticBot(Bot):
    """One of `STOCHASTIC_BOTS`."""

    def probabilities(self, views: Views) -> Array:
        kind = self.record["kind"][0]
        if kind == NOVICE:
            # It reads only the highest bit of the seed, so two seeds cover all that it may do.
            halves = [self._one_hot_under(views, seed) for seed in (0, _HIGHEST_SEED)]
            return np.mean(halves, axis=0)  # type: ignore[no-any-return]

        probabilities = one_hot(self.act(views))
        is_uniform = (kind == RANDOM) | (views.records["phase"] == PLAY)
        masks = legal_masks(views)[is_uniform]
        probabilities[is_uniform] = masks / np.sum(masks, 1, keepdims=True)
        return probabilities

    def _one_hot_under(self, views: Views, seed: int) -> Array:
        records = views.records.copy()
        records["seed"] = seed
        return one_hot(self.act(Views(records)))
