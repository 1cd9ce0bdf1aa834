"""Euchre as a native Gymnasium vector environment."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from euchre_agents.envs.mixins import GeneratorMixin, PoolMixin
from euchre_agents.envs.seated_tables import SeatedTables, row_of
from euchre_agents.envs.seeding import checked_env_seed
from euchre_agents.envs.single import EuchreEnv, TableEnv
from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import Array
from euchre_env.core.state_arrays import action_array
from euchre_env.envs.episodes import Player
from euchre_env.errors import EuchreError, one_of


class EuchreVectorEnv(GeneratorMixin, PoolMixin, VectorEnv[Any, Any, Any]):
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

    @cached_property
    def envs(self) -> list[TableEnv]:
        """The sub-environments, which share their games with the vector. Few programs need them."""
        envs = [TableEnv(self._tables.only(index)) for index in range(self.num_envs)]
        spec = self._single_spec()
        for env in envs:
            env.spec = spec
        return envs

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        """The seed of each sub-environment, in a form that `reset` takes."""
        return self._tables.seeds()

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
            first_seed = checked_env_seed(seed)
            seeds = range(first_seed, first_seed + self.num_envs)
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
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of each sub-environment, or read the attribute if it is not callable."""
        if name == "set_players":  # The sub-environments share their pools.
            self.set_players(*args, **kwargs)
            return (None,) * self.num_envs
        attributes = (getattr(env, name) for env in self.envs)
        return tuple(value(*args, **kwargs) if callable(value) else value for value in attributes)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Read an attribute of each sub-environment. As in Gymnasium, a method is called."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of each sub-environment. A list or a tuple holds a value for each."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise EuchreError(
                f"set_attr needs one value, or one for each of {self.num_envs} envs, "
                f"not {len(values)}"
            )
        for env, value in zip(self.envs, values, strict=True):
            setattr(env, name, value)

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_tables"):  # Gymnasium also closes an env whose making failed
            self._tables.close()

    def _single_spec(self) -> EnvSpec | None:
        """Derive the spec that `gymnasium.make` would give one sub-environment."""
        if self.spec is None:
            return None
        options = dict(self.spec.kwargs)
        for vector_option in ("num_envs", "vectorization_mode", "autoreset_mode"):
            options.pop(vector_option, None)
        max_steps = options.pop("max_episode_steps", None)
        return replace(self.spec, kwargs=options, max_episode_steps=max_steps)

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
