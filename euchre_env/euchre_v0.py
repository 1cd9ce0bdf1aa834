"""Euchre for PettingZoo. docs/environment.md describes it."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Discrete, Space
from pettingzoo import AECEnv

from euchre_env._support.jit import entry_point
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS, action_id
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import NONE, SEATS, VIEW, Array
from euchre_env.core.state_arrays import is_legal
from euchre_env.envs.episodes import (
    GOING,
    OPTIONS,
    TERMINATED,
    Episode,
    Player,
    Reward,
    absolute_action,
    close_hand,
    forfeit_cost,
    id_of_name,
    moves_of,
    options_record,
    random_seed,
    refusal,
    table_at,
)
from euchre_env.envs.spaces import bits_space, masked_observation_space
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
        self._rules, self._seed, self._game = Rules.of(rules), random_seed(), NONE
        self._table: Table | None = None
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        self.observation_spaces = {player: masked_observation_space() for player in PLAYERS}
        self.action_spaces: dict[str, Space[Any]] = {p: Discrete(ACTIONS) for p in PLAYERS}
        self.state_space = bits_space(SEATS * OBSERVATION_SIZE)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__ = attributes | {"_options": attributes["_options"].view(OPTIONS)}

    @property
    def table(self) -> Table:
        """The game itself, hidden cards included."""
        if self._table is None:
            raise EuchreError("call reset() first")
        return self._table

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` may give a `deal`, a `dealer`, a `score` and a `history`."""
        seed, game = (self._seed, self._game + 1) if seed is None else (seed, 0)
        self._table = table_at(self._rules, seed, game, options)
        self._seed, self._game = seed, game
        self.agents = list(PLAYERS)
        self.agent_selection = PLAYERS[self._table.turn]
        self.rewards, self._cumulative_rewards = _NO_REWARDS.copy(), _NO_REWARDS.copy()
        self.terminations = dict.fromkeys(PLAYERS, False)
        self.truncations = dict.fromkeys(PLAYERS, False)
        self.infos: dict[str, dict[str, Any]] = {player: {} for player in PLAYERS}
        self._ended, self._paid, self._skip_agent_selection = False, False, None
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Array]:
        observation, mask = np.zeros(OBSERVATION_SIZE, np.int8), np.zeros(ACTIONS, np.int8)
        _observe(self.table.states, self._options, _SEAT_OF[agent], observation, mask)
        if self._ended:
            mask.fill(0)
        return {"observation": observation, "action_mask": mask}

    def view(self, agent: str | None = None) -> View:
        """What an agent knows, in absolute suits; by default the agent to act."""
        return self.table.view(None if agent is None else _SEAT_OF[agent])

    def action_of(self, agent: Player) -> int:
        """The move that `agent` would make for the player to act, as an id for `step`."""
        return int(moves_of(agent, self.table.views(), self._options)[0])

    def state(self) -> Array:
        """The four players' observations end to end, which between them show every dealt card."""
        return np.concatenate([self.observe(player)["observation"] for player in PLAYERS])

    def step(self, action: Any) -> None:
        states = self.table.states
        if self._ended:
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
            turn, reward, status = self._refuse(chosen)
        self._cumulative_rewards[player] = 0.0
        self.agent_selection = PLAYERS[turn]
        if reward or self._paid:
            self._pay(reward)
        if status != GOING:
            self._ended = True
            ending = self.terminations if status == TERMINATED else self.truncations
            ending.update(dict.fromkeys(PLAYERS, True))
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
        self.rewards = {p: float(-reward if seat % 2 else reward) for p, seat in _SEAT_OF.items()}
        self._accumulate_rewards()
        self._paid = reward != 0

    def _refuse(self, action: int) -> tuple[int, int, int]:
        raise refusal(action, self.table.views(), self._options, f" for {self.agent_selection}")


class env(raw_env):  # noqa: N801 - PettingZoo's name for it
    """`raw_env`, except that an illegal action ends the episode and forfeits it for the team."""

    def _refuse(self, action: int) -> tuple[int, int, int]:
        seat = self.table.turn
        cost = int(forfeit_cost(self.table.record, self._options[0], engine.team_of(seat)))
        return seat, cost if engine.team_of(seat) else -cost, TERMINATED


@entry_point
def _step(states: Array, options: Array, action: int) -> tuple[int, int, int]:
    """The next seat to act (NONE if the action is refused), team 0's reward, and the status."""
    state = states[0]
    action = absolute_action(state, options[0], action)
    if not is_legal(state, action):
        return NONE, 0, GOING
    engine.step(state, action)
    reward, status = close_hand(state, options[0])
    return state.current.turn, reward, status


@entry_point
def _observe(states: Array, options: Array, seat: int, observation: Array, mask: Array) -> None:
    view = np.empty(1, VIEW)
    view[0] = states[0].current
    engine.fill_private_fields(states[0], seat, view[0])
    encode(view[0], options[0].relative, observation.view(OBSERVATION)[0], mask)
