"""Euchre as a Stable-Baselines3 `VecEnv`."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from euchre_agents.envs.learner_tables import LearnerTables, row_of
from euchre_agents.envs.mixins import PoolMixin
from euchre_agents.envs.single import TableEnv
from euchre_env.core.state import Array
from euchre_env.core.state_arrays import action_array
from euchre_env.envs.episodes import SupportsAct
from euchre_env.errors import EuchreError


class EuchreVecEnv(PoolMixin, VecEnv):
    """Behaves as a `DummyVecEnv` of `EuchreEnv`s, but steps them in one compiled loop."""

    def __init__(self, num_envs: int, **options: Any) -> None:
        self._tables = LearnerTables(num_envs, **options)
        self.envs = [TableEnv(self._tables.only(index)) for index in range(num_envs)]
        super().__init__(num_envs, self.envs[0].observation_space, self.envs[0].action_space)
        self.metadata = TableEnv.metadata

    def reset(self) -> Any:
        """Reset every table, with the seeds and options from `seed` and `set_options`."""
        if len(self._options) != self.num_envs:
            raise EuchreError(
                f"set_options needs one dict, or one for each of {self.num_envs} envs"
            )
        self._tables.restart(self._tables.all_tables, self._seeds, self._options)
        self._reset_seeds()
        self._reset_options()
        observations, masks = self._tables.observe()
        self.reset_infos = [{"action_mask": mask} for mask in masks]
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = action_array(actions, self.num_envs)

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        """Step every table, and start the next episode at once where one ends."""
        rewards, (terminated, truncated) = self._tables.step(self._actions, self._tables.all_tables)
        ended = terminated | truncated
        final_observations, final_masks = self._tables.observe(ended)
        self._tables.restart(ended)
        observations, masks = self._tables.observe()
        infos: list[dict[str, Any]] = [
            {"action_mask": mask, "TimeLimit.truncated": False} for mask in masks
        ]
        not_terminated = (~terminated).tolist()
        for table in np.flatnonzero(ended).tolist():
            # In SB3, the info is the finished episode's, and the new one's goes in `reset_infos`.
            info = infos[table]
            self.reset_infos[table] = {"action_mask": info["action_mask"]}
            info["action_mask"] = final_masks[table]
            info["TimeLimit.truncated"] = not_terminated[table]
            info["terminal_observation"] = row_of(final_observations, table)
        return observations, rewards.astype(np.float32), ended, infos

    def actions_of(self, agent: SupportsAct) -> Array:
        """`[num_envs]`: what `agent` would do in the learner's seats, as ids for `step`."""
        return self._tables.actions_of(agent)

    def close(self) -> None:
        self._tables.close()

    def get_images(self) -> list[Array | None]:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs[table], attr_name) for table in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for table in self._get_indices(indices):
            setattr(self.envs[table], attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call a method of the sub-environments at `indices`, or of all of them."""
        if method_name == "action_masks" and indices is None:
            # MaskablePPO asks at every step, so one compiled call answers for all tables.
            return list(self._tables.action_masks())
        if method_name == "set_players" and indices is None:
            # The sub-environments share their pools.
            self.set_players(*args, **kwargs)
            return [None] * self.num_envs
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
