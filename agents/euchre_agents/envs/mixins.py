"""Methods that several of the single-agent environments share."""

from typing import Any

import numpy as np

from euchre_agents.envs.learner_tables import LearnerTables
from euchre_agents.pool import Pool


class PoolMixin:
    """Shows and replaces the agents that play the other three seats."""

    _tables: LearnerTables

    def set_players(self, *, partner: Pool | None = None, opponents: Pool | None = None) -> None:
        """Replace either pool, from each table's next episode on.

        It reloads the agents' files, so it picks up a checkpoint that has changed.
        """
        self._tables.set_players(partner, opponents)

    def players(self) -> list[dict[str, str]]:
        """For each table, name the `partner` and the `opponents` sampled for this episode."""
        return self._tables.players()


class GeneratorMixin:
    """Ties Gymnasium's `np_random` to the tables. It goes before Gymnasium's class as a base."""

    _tables: LearnerTables

    @property
    def np_random(self) -> np.random.Generator:
        """The first table's generator. One that is assigned seeds every episode at every table."""
        return self._tables.generator()

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._tables.assign_generator(generator)

    _np_random: Any = np_random  # Gymnasium's environment checker reads this name.
