"""The vector environment in the form that Stable-Baselines3 takes."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from euchre_agents.envs.vector import EuchreVectorEnv
from euchre_env.state import Array


class EuchreVecEnv(VecEnv):
    """`num_envs` tables, with the options of the Gymnasium environment."""

    def __init__(self, num_envs: int, **options: Any) -> None:
        self.env = EuchreVectorEnv(num_envs, AutoresetMode.SAME_STEP, **options)
        self.num_envs = num_envs
        super().__init__(num_envs, self.env.single_observation_space, self.env.single_action_space)

    def reset(self) -> Any:
        observations, _ = self.env.reset(seed=self._seeds, options=self._options[0])
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for table in np.flatnonzero(terminated | truncated):
            infos[table]["terminal_observation"] = info["final_obs"][table]
            infos[table]["TimeLimit.truncated"] = bool(truncated[table])
        return observations, rewards.astype(np.float32), terminated | truncated, infos

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> list[Array | None]:
        return list(self.env.render())

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self.env, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """For the methods that give a row for each table, such as `action_masks`."""
        rows = getattr(self.env, method_name)(*args, **kwargs)
        return [rows[table] for table in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
