"""Gymnasium's `np_random`, for environments whose deals come from seeds."""

import numpy as np

from euchre_agents.envs.seated_tables import SeatedTables

_UNKNOWN_SEED = -1  # Gymnasium's mark for an assigned generator


class DealsFromGenerator:
    """Goes before Gymnasium's class among the bases. An assigned generator seeds the episodes."""

    _tables: SeatedTables
    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    @property
    def np_random(self) -> np.random.Generator:
        return super().np_random  # type: ignore[misc, no-any-return]

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = generator, _UNKNOWN_SEED
        self._tables.draw_seeds_from(generator)
