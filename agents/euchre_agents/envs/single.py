"""Euchre as a Gymnasium environment, registered as `Euchre-v0`."""

from typing import Any

import gymnasium
import numpy as np

from euchre_agents.envs.learner_tables import LearnerTables, row_of
from euchre_agents.envs.mixins import GeneratorMixin, PoolMixin
from euchre_env.core.actions import ACTIONS, action_id
from euchre_env.core.state import Array
from euchre_env.envs.episodes import SupportsAct
from euchre_env.render.modes import RENDER_FPS, RENDER_MODES, render
from euchre_env.table import Table


class TableEnv(GeneratorMixin, PoolMixin, gymnasium.Env[Any, Any]):
    """A Gymnasium environment over one table, which may belong to a vector environment."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, tables: LearnerTables) -> None:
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
        """Start the first game of `seed`, or without one the next game of the last seed.

        `options` may give a `deal`, a `dealer`, a `score` and a `history` to start from.
        """
        self._tables.restart(self._tables.all_tables, [seed], [options])
        return self._observe()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take an action, given by id or by name, and play until the learner's next turn."""
        tables = self._tables
        chosen = tables.id_of_name(action) if isinstance(action, str) else action_id(action)
        rewards, endings = tables.step(np.array([chosen]), tables.all_tables)
        terminated = endings.item(0)
        truncated = endings.item(1)
        observation, info = self._observe()
        return observation, rewards.item(), terminated, truncated, info

    def action_masks(self) -> Array:
        """Return the legal actions as bool `[ACTIONS]`, under the name that MaskablePPO calls."""
        return self._tables.action_masks()[0]  # type: ignore[no-any-return]

    def action_of(self, agent: SupportsAct) -> int:
        """Return the action that `agent` would take in the learner's seat, as an id for `step`.

        An agent with memory gets an instance, which is reset with the episode. Pass the same object
        at every step, since an agent that has missed a turn is refused. To go on in a copy of the
        environment, copy the two together, as in `copy.deepcopy((env, agent))`.
        """
        return int(self._tables.actions_of(agent)[0])

    def render(self) -> Any:
        return render(self.table, self.render_mode)

    def close(self) -> None:
        self._tables.close()

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        observations, masks = self._tables.observe()
        return row_of(observations, 0), {"action_mask": masks[0]}


class EuchreEnv(TableEnv):
    """What `gymnasium.make("euchre_agents:Euchre-v0")` gives: the learner plays one seat.

    An episode's rewards add up to its team's result. The legal actions are in
    `info["action_mask"]`. It takes the options of all the environments, and these:

    - `partner`, `opponents`: each an agent or a `Pool`, by default `heuristic`. Rule bots and
      built-in networks play inside the compiled loop. By its seed, each episode samples one
      partner, and one agent for both opponents' seats.
    - `seat`: the learner's seat from 0, the default, to 3, or `"random"` for a new one in each
      episode.
    - `mask_in_observation`: if true, the observation is a dict that also holds `action_mask`.
    - `observation_key`: the observation's key in that dict, by default `"observation"`. RLlib needs
      `"observations"`.
    - `max_episode_steps`: truncates an episode after this many steps of the learner.

    An episode can end before the learner has a turn, when its partner goes alone. Skipping such
    episodes would bias the returns, so each has one step. Its mask offers only `pass`, and that
    step pays the result.

    A deep copy or a pickle of any environment plays on exactly as the original does, and its agents
    with memory remember the episode. If the partner or the opponents run in other processes, the
    copy starts its own. `close()` ends those processes, and closes the agents that were given as
    specs or classes. Close an object yourself.

    Call the methods that Gymnasium does not define on `env.unwrapped`.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(LearnerTables(1, **options))
