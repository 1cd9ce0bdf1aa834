"""Many four-seat tables stepped at once: arrays in, arrays out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from euchre_env._support.jit import entry_point
from euchre_env._support.threads import map_in_threads, slices, thread_count
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS
from euchre_env.core.chance import checked_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import NONE, SEATS, STATE, Array
from euchre_env.core.state_arrays import action_array, is_legal, new_tables, start_game, views_at
from euchre_env.envs.episodes import (
    GOING,
    TERMINATED,
    TRUNCATED,
    Episode,
    Player,
    Reward,
    absolute_action,
    close_hand,
    moves_of,
    options_record,
    random_seed,
    refusal,
)
from euchre_env.errors import EuchreError, whole_number
from euchre_env.observation import OBSERVATION, Suits, as_vectors, encode, encode_views
from euchre_env.view import Views

MAX_TABLES = 1 << 22
_MIN_TABLES_PER_THREAD = 2048  # below this, handing work over costs more than it saves


class BatchStep(NamedTuple):
    """Fresh arrays with one row per table."""

    observation: Array  # int8 [tables, OBSERVATION_SIZE], of the seat to act
    action_mask: Array  # int8 [tables, ACTIONS]
    seat: Array  # int8 [tables], the seat to act
    rewards: Array  # float32 [tables, SEATS], paid by the step just taken
    terminated: Array  # bool [tables]
    truncated: Array  # bool [tables]


class BatchEnv:
    """`tables` games at once. Where an episode ends, the same step starts the next one.

    Episode `k` at table `t` is game `k * tables + t` of the seed.
    """

    def __init__(
        self,
        tables: int,
        rules: Rules = DEFAULT_RULES,
        episode: Episode = "game",
        reward: Reward = "points",
        suits: Suits = "absolute",
        threads: int | None = None,
    ) -> None:
        self.tables = whole_number("tables", tables, 1, MAX_TABLES)
        self.rules = Rules.of(rules)
        self.states = np.zeros(0, STATE)
        self._options = options_record(episode, reward, suits)
        self._threads = max(1, min(thread_count(threads), tables // _MIN_TABLES_PER_THREAD))
        self._seed = random_seed()
        self._games = np.arange(tables) - tables

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start a new episode everywhere. Without a seed, the stream of games goes on."""
        if seed is not None:
            self._seed, self._games = checked_seed(seed), np.arange(self.tables) - self.tables
        self._games += self.tables
        self.states = new_tables(self._seed, self._games, self.rules)
        views = self.views().records
        observation, mask = encode_views(views, bool(self._options["relative"][0]))
        rewards = np.zeros((self.tables, SEATS), np.float32)
        ended = np.zeros(self.tables, bool)
        return BatchStep(
            observation, mask, views["seat"].astype(np.int8), rewards, ended, ended.copy()
        )

    def step(self, actions: Array | Sequence[int]) -> BatchStep:
        """One action at every table. If any is illegal, none is taken."""
        self._require_reset()
        actions = action_array(actions, self.tables)
        table = _first_illegal(self.states, self._options, actions)
        if table != NONE:
            view = self.views()[table : table + 1]
            raise refusal(int(actions[table]), view, self._options, f" at table {table}")

        observations = np.empty(self.tables, OBSERVATION)
        masks = np.zeros((self.tables, ACTIONS), np.int8)
        seats, status = np.empty(self.tables, np.int8), np.empty(self.tables, np.int8)
        rewards = np.empty((self.tables, SEATS), np.float32)
        rows = (self.states, self._games, actions, observations, masks, seats, rewards, status)

        def step_part(part: slice) -> None:
            _step(self._options, self._seed, self.tables, *(array[part] for array in rows))

        parts = slices(self.tables, -(-self.tables // self._threads))
        list(map_in_threads(step_part, parts, self._threads))
        ended = status == TERMINATED, status == TRUNCATED
        return BatchStep(as_vectors(observations), masks, seats, rewards, *ended)

    def views(self) -> Views:
        """The views of the seats to act, in real suits."""
        self._require_reset()
        return Views(views_at(self.states, np.arange(len(self.states))))

    def actions_of(self, agent: Player) -> Array:
        """The moves that `agent` would make at every table, as ids for `step`."""
        return moves_of(agent, self.views(), self._options)

    def _require_reset(self) -> None:
        if not len(self.states):
            raise EuchreError("call reset() first")


@entry_point
def _first_illegal(states: Array, options: Array, actions: Array) -> int:
    for table, state in enumerate(states):
        if not is_legal(state, absolute_action(state, options[0], actions[table])):
            return table
    return NONE


@entry_point
def _step(
    options: Array, seed: int, tables: int, states: Array, games: Array, actions: Array,
    observations: Array, masks: Array, seats: Array, rewards: Array, status: Array,
) -> None:  # fmt: skip
    blank = np.zeros(1, OBSERVATION)
    for table in range(len(states)):
        state = states[table]
        engine.step(state, absolute_action(state, options[0], actions[table]))
        reward, status[table] = close_hand(state, options[0])
        for seat in range(SEATS):
            rewards[table, seat] = -reward if engine.team_of(seat) else reward
        if status[table] != GOING:
            games[table] += tables
            start_game(state, seed, games[table])
        seats[table] = state.current.turn
        # Clearing each row just before it is filled saves a pass through the cache.
        observations[table] = blank[0]
        encode(state.current, options[0].relative, observations[table], masks[table])
