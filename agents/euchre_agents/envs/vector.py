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

from euchre_agents.envs.learner_tables import LearnerTables, row_of
from euchre_agents.envs.mixins import GeneratorMixin, PoolMixin
from euchre_agents.envs.seeding import checked_env_seed
from euchre_agents.envs.single import EuchreEnv, TableEnv
from euchre_env.core.actions import ACTIONS
from euchre_env.core.state import Array
from euchre_env.core.state_arrays import action_array
from euchre_env.envs.episodes import SupportsAct
from euchre_env.errors import EuchreError, one_of


class EuchreVectorEnv(GeneratorMixin, PoolMixin, VectorEnv[Any, Any, Any]):
    """What `gymnasium.make_vec` gives: a `SyncVectorEnv` of `EuchreEnv`s, in one compiled loop.

    It takes their options, and `autoreset_mode`: `"NextStep"`, which is the default, `"SameStep"`
    or `"Disabled"`. The tables share their pools.
    """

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
        self._tables = LearnerTables(num_envs, **options)
        self.num_envs = num_envs
        self.render_mode = self._tables.render_mode
        self.single_observation_space = self._tables.observation_space()
        self.single_action_space = Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._awaiting_reset = np.zeros(num_envs, bool)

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
        """Reset every table, or those that the option `reset_mask` selects.

        `seed` has an entry for each table, or is one number, and then table `i` gets `seed + i`.
        """
        if seed is None or isinstance(seed, Sequence):
            seeds = seed or [None] * self.num_envs
        else:
            first_seed = checked_env_seed(seed)
            seeds = range(first_seed, first_seed + self.num_envs)
        options = dict(options or {})
        where = np.array(options.pop("reset_mask", self._tables.all_tables))
        is_valid_mask = where.shape == (self.num_envs,) and where.dtype == bool
        if len(seeds) != self.num_envs or not is_valid_mask:
            raise EuchreError(
                f"seed and reset_mask need one entry for each of {self.num_envs} envs"
            )
        if not (self._tables.started or where.all()):
            raise EuchreError("the first reset must reset every env")
        self._tables.restart(where, seeds, [options] * self.num_envs)
        self._awaiting_reset &= ~where
        observations, masks = self._tables.observe()
        masks[~where] = 0  # As in Gymnasium, a table that was not reset has no info.
        return observations, _info(masks, where)

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        """Step every table. `autoreset_mode` decides when a finished episode is reset."""
        waiting = self._awaiting_reset
        if self.autoreset_mode == AutoresetMode.DISABLED and waiting.any():
            raise EuchreError(f"env {waiting.argmax()} has ended: reset it with reset_mask")
        actions = action_array(actions, self.num_envs)
        rewards, (terminated, truncated) = self._tables.step(actions, ~waiting)
        ended = terminated | truncated
        self._awaiting_reset = ended
        if waiting.any():
            self._tables.restart(waiting)
        final_info = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and ended.any():
            final_info = self._final_info(ended)
            self._tables.restart(ended)
            self._awaiting_reset = np.zeros(self.num_envs, bool)
        observations, masks = self._tables.observe()
        info = _info(masks, self._tables.all_tables) | final_info
        return observations, rewards, terminated, truncated, info

    def action_masks(self) -> Array:
        """Return the legal actions as bool `[num_envs, ACTIONS]`."""
        return self._tables.action_masks()

    def actions_of(self, agent: SupportsAct) -> Array:
        """`[num_envs]`: what `agent` would do in the learner's seats, as ids for `step`."""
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
        if hasattr(self, "_tables"):  # Gymnasium also calls this if `__init__` failed.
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
        """Build the entries of the info that show how the ended episodes finished."""
        observations, masks = self._tables.observe(ended)
        final_observations = np.full(self.num_envs, None, object)
        for table in np.flatnonzero(ended).tolist():
            final_observations[table] = row_of(observations, table)
        return {
            "final_obs": final_observations,
            "_final_obs": ended,
            "final_info": _info(masks, ended),
            "_final_info": ended.copy(),
        }


def _info(masks: Array, where: Array) -> dict[str, Any]:
    """Build a vector info, in which the key `_name` marks the tables that have `name`."""
    return {"action_mask": masks, "_action_mask": where.copy()}
