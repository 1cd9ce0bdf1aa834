"""Euchre for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np

from euchre_agents.envs.mixins import GeneratorMixin, PoolMixin
from euchre_agents.envs.seated_tables import SeatedTables, row_of
from euchre_env.core.actions import ACTIONS, action_id
from euchre_env.core.state import Array
from euchre_env.envs.episodes import Player
from euchre_env.render.modes import RENDER_FPS, RENDER_MODES, render
from euchre_env.table import Table


class TableEnv(GeneratorMixin, PoolMixin, gymnasium.Env[Any, Any]):
    """One seated table as an environment."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, tables: SeatedTables) -> None:
        self._tables = tables
        self.render_mode = tables.render_mode
        self.observation_space = tables.observation_space()
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)

    @property
    def table(self) -> Table:
        """A copy of the game, hidden cards included."""
        return self._tables.table(0)

    @property
    def np_random_seed(self) -> int:
        """The seed that repeats every episode since the last seeded reset, or since the start."""
        return self._tables.seeds()[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._tables.restart(self._tables.everywhere, [seed], [options])
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        tables = self._tables
        chosen = tables.id_of_name(action) if isinstance(action, str) else action_id(action)
        rewards, endings = tables.step(np.array([chosen]), tables.everywhere)
        observation, info = self._observe()
        return observation, rewards.item(), endings.item(0), endings.item(1), info

    def action_masks(self) -> Array:
        return self._tables.action_masks()[0]  # type: ignore[no-any-return]

    def action_of(self, agent: Player) -> int:
        """The move that `agent` would make in the learner's seat, as an id for `step`."""
        return int(self._tables.actions_of(agent)[0])

    def render(self) -> Any:
        return render(self.table, self.render_mode)

    def close(self) -> None:
        self._tables.close()

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        observations, masks = self._tables.observe()
        return row_of(observations, 0), {"action_mask": masks[0]}


class EuchreEnv(TableEnv):
    """One seat learns. It takes the options of `SeatedTables`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(SeatedTables(1, **options))
