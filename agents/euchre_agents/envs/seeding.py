"""Gymnasium's seeding conventions, for tables whose deals are a function of a seed.

In every environment, `reset(seed=s)` starts a repeatable series of episodes, and each reset without
a seed goes on to the next of them. An environment that was never seeded draws a seed.

In Gymnasium, `env.reset(seed=env.np_random_seed)` repeats the series from its first episode. In
Stable-Baselines3, `get_attr("np_random_seed")` lists the seeds, and `seed(s)` gives table `i` the
seed `s + i`. Both take seeds of any size. A generator that you assign to `np_random` seeds every
episode until `reset` is given a seed, and meanwhile `np_random_seed` is -1.
"""

from collections.abc import Iterable
from numbers import Integral

import numpy as np

from euchre_env.core.rng import MAX_SEED
from euchre_env.envs.episodes import random_seed
from euchre_env.errors import EuchreError

_UNKNOWN_SEED = -1  # Gymnasium reports this for an assigned generator.


class TableSeeds:
    """The `np_random_seed` and `np_random` of each table. At first the seeds are random."""

    def __init__(self, tables: int) -> None:
        # They are consecutive, as the libraries seed a vector, so the first one repeats them all.
        first = random_seed()
        self._seeds = list(range(first, first + tables))
        self._seeded_generators: dict[int, np.random.Generator] = {}
        self.assigned_generators: dict[int, np.random.Generator] = {}

    def seed(self, table: int) -> int:
        return _UNKNOWN_SEED if table in self.assigned_generators else self._seeds[table]

    def generator(self, table: int) -> np.random.Generator:
        if table in self.assigned_generators:
            return self.assigned_generators[table]
        if table not in self._seeded_generators:  # They are slow to make, and rarely used.
            self._seeded_generators[table] = np.random.default_rng(self._seeds[table])
        return self._seeded_generators[table]

    def set_seed(self, table: int, seed: int) -> None:
        self._seeds[table] = seed
        self._seeded_generators.pop(table, None)
        self.assigned_generators.pop(table, None)

    def assign_generator(self, tables: Iterable[int], generator: np.random.Generator) -> None:
        self.assigned_generators.update(dict.fromkeys(tables, generator))


def checked_env_seed(seed: object) -> int:
    """Accept a seed of any size, as Gymnasium does. Its own seeds have 128 bits."""
    if isinstance(seed, bool) or not isinstance(seed, int | Integral) or int(seed) < 0:
        raise EuchreError(f"seed must be a whole number from 0 up, not {seed!r}")
    return int(seed)


def engine_seed(seed: int) -> int:
    """Hash a seed down to the engine's 63 bits, if it has more."""
    if seed <= MAX_SEED:
        return seed
    hashed = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
    return int(hashed & MAX_SEED)
