"""Euchre as a native Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from euchre_agents.envs.generator import DealsFromGenerator
from euchre_agents.envs.pools import WithPools
from euchre_agents.envs.seated_tables import SeatedTables, row_of
from euchre_agents.envs.single import EuchreEnv
from euchre_env.core.actions import ACTIONS
from euchre_env.core.rng import checked_seed
from euchre_env.core.state import Array
from euchre_env.core.state_arrays import action_array
from euchre_env.envs.episodes import Player
from euchre_env.errors import EuchreError, one_of


class EuchreVectorEnv(DealsFromGenerator, WithPools, VectorEnv[Any, Any, Any]):
    """Gives what `SyncVectorEnv` over `EuchreEnv` gives, from one compiled loop."""

    metadata = EuchreEnv.metadata

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            one_of("autoreset_mode", autoreset_mode, tuple(mode.value for mode in AutoresetMode))
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._tables = SeatedTables(num_envs, **options)
        self.num_envs, self.render_mode = num_envs, self._tables.render_mode
        self.single_observation_space = self._tables.observation_space()
        self.single_action_space = Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._ended = np.zeros(num_envs, bool)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Table `i` gets `seed + i`. The option `reset_mask` resets only the marked tables."""
        if seed is None or isinstance(seed, Sequence):
            seeds = seed or [None] * self.num_envs
        else:
            super().reset(seed=checked_seed(seed))
            seeds = range(seed, seed + self.num_envs)
        options = dict(options or {})
        where = np.array(options.pop("reset_mask", self._tables.everywhere))
        if len(seeds) != self.num_envs or where.shape != (self.num_envs,) or where.dtype != bool:
            raise EuchreError(
                f"seed and reset_mask need one entry for each of {self.num_envs} envs"
            )
        if not (self._tables.started or where.all()):
            raise EuchreError("the first reset must reset every env")
        self._tables.restart(where, seeds, [options] * self.num_envs)
        self._ended &= ~where
        observations, masks = self._tables.observe()
        return observations, _info(masks * where[:, None], where)

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        waiting, extra = self._ended, {}
        if self.autoreset_mode == AutoresetMode.DISABLED and waiting.any():
            raise EuchreError(f"env {waiting.argmax()} has ended: reset it with reset_mask")
        actions = action_array(actions, self.num_envs)
        rewards, (terminated, truncated) = self._tables.step(actions, ~waiting)
        self._ended = terminated | truncated
        if waiting.any():
            self._tables.restart(waiting)
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._ended.any():
            extra = self._final_info(self._ended)
            self._tables.restart(self._ended)
            self._ended = np.zeros(self.num_envs, bool)
        observations, masks = self._tables.observe()
        info = _info(masks, self._tables.everywhere) | extra
        return observations, rewards, terminated, truncated, info

    def action_masks(self) -> Array:
        return self._tables.action_masks()

    def actions_of(self, agent: Player) -> Array:
        """The moves that `agent` would make in the learner's seats, as ids for `step`."""
        return self._tables.actions_of(agent)

    def render(self) -> Any:
        return tuple(map(self._tables.render, range(self.num_envs)))

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_tables"):  # Gymnasium also closes an env whose making failed
            self._tables.close()

    def _final_info(self, ended: Array) -> dict[str, Any]:
        observations, masks = self._tables.observe(ended)
        final = np.full(self.num_envs, None, object)
        for table in np.flatnonzero(ended).tolist():
            final[table] = row_of(observations, table)
        info = _info(masks, ended)
        return {
            "final_obs": final,
            "_final_obs": ended,
            "final_info": info,
            "_final_info": ended.copy(),
        }


def _info(masks: Array, where: Array) -> dict[str, Any]:
    return {"action_mask": masks, "_action_mask": where.copy()}
