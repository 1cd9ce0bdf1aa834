"""Euchre for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np

from euchre_agents.envs.seated import SeatedTables, row_of
from euchre_env.actions import ACTIONS, action_id
from euchre_env.chance import checked_seed
from euchre_env.episodes import TERMINATED, TRUNCATED
from euchre_env.rendering import RENDER_FPS, RENDER_MODES
from euchre_env.state import Array
from euchre_env.table import Table


class EuchreEnv(gymnasium.Env[Any, Any]):
    """One seat learns. It takes the options of `SeatedTables`."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, **options: Any) -> None:
        self._tables = SeatedTables(1, **options)
        self.render_mode = self._tables.render_mode
        self.observation_space = self._tables.observation_space()
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)

    @property
    def table(self) -> Table:
        """A copy of the game, hidden cards included."""
        return self._tables.table(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=None if seed is None else checked_seed(seed))
        self._tables.restart(self._tables.everywhere, [seed], options)
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        rewards, statuses = self._tables.step(
            np.array([action_id(action)]), self._tables.everywhere
        )
        observation, info = self._observe()
        status = statuses.item()
        return observation, rewards.item(), status == TERMINATED, status == TRUNCATED, info

    def action_masks(self) -> Array:
        return self._tables.action_masks()[0]  # type: ignore[no-any-return]

    def render(self) -> Any:
        return self._tables.render(0)

    def close(self) -> None:
        self._tables.close()

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observations, masks = self._tables.observe()
        return row_of(observations, 0), {"action_mask": masks[0]}
