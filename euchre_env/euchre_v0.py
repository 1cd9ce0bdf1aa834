"""Euchre as a PettingZoo AEC environment, in which four agents take turns.

The agents are `player_0` to `player_3`, clockwise, and players 0 and 2 are one team. When a player
goes alone, its partner is skipped for the hand, and still gets the team's reward.

The action space is `Discrete(33)`. An observation is a dict of `observation`, int8 `[446]`, and
`action_mask`, int8 `[33]`. Infos are empty. Seeds must be below 2⁶³. There is no Parallel API.

From PettingZoo 1.27, `pettingzoo.make("aec", "euchre-v0")` works after `import euchre_env`.
"""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Discrete, Space
from pettingzoo import AECEnv

from euchre_env._support.jit import entry_point
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS, action_id
from euchre_env.core.record_arrays import StateArray, ViewArray
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import NONE, SEATS, VIEW, Array
from euchre_env.core.state_arrays import is_legal
from euchre_env.envs.episodes import (
    OPTIONS,
    RUNNING,
    TERMINATED,
    Episode,
    Reward,
    SupportsAct,
    absolute_action,
    agent_actions,
    finish_hand,
    forfeit_cost,
    id_of_name,
    illegal_action_error,
    options_record,
    random_seed,
    table_at,
)
from euchre_env.envs.spaces import binary_space, masked_observation_space
from euchre_env.errors import EuchreError, one_of
from euchre_env.observation import OBSERVATION, OBSERVATION_SIZE, Suits, encode
from euchre_env.render.modes import RENDER_FPS, RENDER_MODES, render
from euchre_env.table import Table
from euchre_env.view import View

PLAYERS = tuple(f"player_{seat}" for seat in range(SEATS))
_SEAT_OF = {player: seat for seat, player in enumerate(PLAYERS)}
_NO_REWARDS = dict.fromkeys(PLAYERS, 0.0)


class raw_env(AECEnv):  # type: ignore[misc]  # noqa: N801 - PettingZoo's name for it
    """Four players take turns. An illegal action raises an error and changes nothing."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "euchre_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: Rules = DEFAULT_RULES,
        episode: Episode = "game",
        reward: Reward = "points",
        suits: Suits = "absolute",
        render_mode: str | None = None,
    ) -> None:
        one_of("render_mode", render_mode, (None, *RENDER_MODES))
        self.render_mode = render_mode
        self._options = options_record(episode, reward, suits)
        self._rules = Rules.of(rules)
        self._seed = random_seed()
        self._game = -1  # The first reset goes on to game 0 of the seed.
        self._table: Table | None = None
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        self.observation_spaces = {player: masked_observation_space() for player in PLAYERS}
        self.action_spaces: dict[str, Space[Any]] = {
            player: Discrete(ACTIONS) for player in PLAYERS
        }
        self.state_space = binary_space(SEATS * OBSERVATION_SIZE)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__ = dict(attributes)
        # Numba dispatches slowly on an unpickled dtype, which is equal but not identical.
        self._options = self._options.view(OPTIONS)

    @property
    def table(self) -> Table:
        """The game in progress, hidden cards included."""
        if self._table is None:
            raise EuchreError("call reset() first")
        return self._table

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start the first game of `seed`, or without one the next game of the last seed.

        `options` may give a `deal`, a `dealer`, a `score` and a `history` to start from.
        """
        if seed is None:
            seed = self._seed
            game = self._game + 1
        else:
            game = 0
        self._table = table_at(self._rules, seed, game, options)
        self._seed = seed
        self._game = game
        self.agents = list(PLAYERS)
        self.agent_selection = PLAYERS[self._table.turn]
        self.rewards = _NO_REWARDS.copy()
        self._cumulative_rewards = _NO_REWARDS.copy()
        self.terminations = dict.fromkeys(PLAYERS, False)
        self.truncations = dict.fromkeys(PLAYERS, False)
        self.infos: dict[str, dict[str, Any]] = {player: {} for player in PLAYERS}
        self._episode_over = False
        self._last_step_paid = False
        self._skip_agent_selection = None  # PettingZoo's `_was_dead_step` uses this.
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        """Encode what `agent` knows. Its mask is all zeros unless it is to act."""
        observation = np.zeros(OBSERVATION_SIZE, np.int8)
        mask = np.zeros(ACTIONS, np.int8)
        _observe(self.table.states, self._options, _SEAT_OF[agent], observation, mask)
        if self._episode_over:
            mask.fill(0)
        return {"observation": observation, "action_mask": mask}

    def view(self, agent: str | None = None) -> View:
        """Return the view of `agent`, or of the agent to act. Views are in absolute suits."""
        return self.table.view(None if agent is None else _SEAT_OF[agent])

    def action_of(self, agent: SupportsAct) -> int:
        """Return the action that `agent` would take for the player to act, as an id for `step`.

        `agent` comes from `euchre_agents.make`, and is not a player's id. One with memory is
        refused: you play all four seats here, so keep an instance for each and call it yourself.
        """
        return int(agent_actions(agent, self.table.views(), self._options)[0])

    def state(self) -> Array:
        """Concatenate the four players' observations, which together show every dealt card."""
        return np.concatenate([self.observe(player)["observation"] for player in PLAYERS])

    def step(self, action: Any) -> None:
        """Take an action, given by id or by name. After the episode's end, pass None."""
        states = self.table.states
        if self._episode_over:
            if not self.agents:
                raise EuchreError("the episode is over: call reset()")
            self._was_dead_step(action)
            return
        player = self.agent_selection
        if isinstance(action, str):
            action = id_of_name(action, self.table.views(), self._options)
        chosen = action_id(action)
        turn, reward, status = _step(states, self._options, chosen)
        if turn == NONE:
            turn, reward, status = self._on_illegal_action(chosen)
        self._cumulative_rewards[player] = 0.0
        self.agent_selection = PLAYERS[turn]
        # Most steps pay nothing, and then `rewards` changes only if it holds the last payment.
        if reward or self._last_step_paid:
            self._pay(reward)
        if status != RUNNING:
            self._episode_over = True
            flags = self.terminations if status == TERMINATED else self.truncations
            flags.update(dict.fromkeys(PLAYERS, True))
        if self.render_mode == "human":
            self.render()

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self.table  # noqa: B018 - raises before reset()
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def last(self, observe: bool = True) -> Any:
        self.table  # noqa: B018 - raises before reset()
        return super().last(observe)

    def render(self) -> str | Array | None:
        return render(self.table, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _pay(self, reward: int) -> None:
        """Give team 0 `reward`, and team 1 the opposite."""
        self.rewards = {
            player: float(-reward if seat % 2 else reward) for player, seat in _SEAT_OF.items()
        }
        self._accumulate_rewards()
        self._last_step_paid = reward != 0

    def _on_illegal_action(self, action: int) -> tuple[int, int, int]:
        """Raise an error. A subclass may instead return what `_step` would."""
        where = f" for {self.agent_selection}"
        raise illegal_action_error(action, self.table.views(), self._options, where)


class env(raw_env):  # noqa: N801 - PettingZoo's name for it
    """Like `raw_env`, but an illegal action ends the episode, and its team forfeits."""

    def _on_illegal_action(self, action: int) -> tuple[int, int, int]:
        seat = self.table.turn
        team = engine.team_of(seat)
        cost = int(forfeit_cost(self.table.record, self._options[0], team))
        team_0_reward = -cost if team == 0 else cost
        return seat, team_0_reward, TERMINATED


@entry_point
def _step(states: StateArray, options: Array, action: int) -> tuple[int, int, int]:
    """Take an action, and return the next seat to act, team 0's reward and the episode's status.

    An illegal action changes nothing, and the seat is then NONE.
    """
    state = states[0]
    action = absolute_action(state, options[0], action)
    if not is_legal(state, action):
        return NONE, 0, RUNNING
    engine.step(state, action)
    reward, status = finish_hand(state, options[0])
    return state.current.turn, reward, status


@entry_point
def _observe(
    states: StateArray, options: Array, seat: int, observation: Array, mask: Array
) -> None:
    """Write the observation and the action mask of `seat` into arrays of zeros."""
    record: ViewArray = np.empty(1, VIEW)  # type: ignore[assignment]
    record[0] = states[0].current
    engine.fill_private_fields(states[0], seat, record[0])
    encode(record[0], options[0].relative_suits, observation.view(OBSERVATION)[0], mask)
