"""The vector environment in the form that Stable-Baselines3 takes."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from euchre_agents.envs.mixins import PoolMixin
from euchre_agents.envs.seated_tables import SeatedTables, row_of
from euchre_agents.envs.single import TableEnv
from euchre_env.core.state import Array
from euchre_env.core.state_arrays import action_array
from euchre_env.envs.episodes import Player
from euchre_env.errors import EuchreError


class EuchreVecEnv(PoolMixin, VecEnv):
    """Gives what `DummyVecEnv` over `num_envs` Gymnasium environments gives, from one loop."""

    def __init__(self, num_envs: int, **options: Any) -> None:
        self._tables = SeatedTables(num_envs, **options)
        self.envs = [TableEnv(self._tables.only(index)) for index in range(num_envs)]
        super().__init__(num_envs, self.envs[0].observation_space, self.envs[0].action_space)
        self.metadata = TableEnv.metadata

    def reset(self) -> Any:
        if len(self._options) != self.num_envs:
            raise EuchreError(
                f"set_options needs one dict, or one for each of {self.num_envs} envs"
            )
        self._tables.restart(self._tables.everywhere, self._seeds, self._options)
        self._reset_seeds()
        self._reset_options()
        observations, masks = self._tables.observe()
        self.reset_infos = [{"action_mask": mask} for mask in masks]
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = action_array(actions, self.num_envs)

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        rewards, (terminated, truncated) = self._tables.step(self._actions, self._tables.everywhere)
        ended = terminated | truncated
        final, final_masks = self._tables.observe(ended)
        self._tables.restart(ended)
        observations, masks = self._tables.observe()
        infos: list[dict[str, Any]] = [
            {"action_mask": mask, "TimeLimit.truncated": False} for mask in masks
        ]
        cut_off = (~terminated).tolist()
        for table in np.flatnonzero(ended).tolist():
            info = infos[table]
            self.reset_infos[table] = {"action_mask": info["action_mask"]}
            info["action_mask"], info["TimeLimit.truncated"] = final_masks[table], cut_off[table]
            info["terminal_observation"] = row_of(final, table)
        return observations, rewards.astype(np.float32), ended, infos

    def actions_of(self, agent: Player) -> Array:
        """The moves that `agent` would make in the learner's seats, as ids for `step`."""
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
        if method_name == "action_masks" and indices is None:  # MaskablePPO asks at every step
            return list(self._tables.action_masks())
        if method_name == "set_players" and indices is None:
            self.set_players(*args, **kwargs)
            return [None] * self.num_envs
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
