"""`BatchEnv`: many four-seat tables, stepped together with arrays for actions and results."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from euchre_env._support.jit import entry_point, inlined
from euchre_env._support.threads import map_in_threads, slices, thread_count
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS
from euchre_env.core.record_arrays import StateArray, ViewArray, blank_states, empty_views
from euchre_env.core.rng import checked_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import NONE, OVER, SEATS, VIEW, Array, State
from euchre_env.core.state_arrays import action_array, is_legal, new_tables, start_game
from euchre_env.envs.episodes import (
    RUNNING,
    TERMINATED,
    TRUNCATED,
    Episode,
    Reward,
    SupportsAct,
    absolute_action,
    agent_actions,
    finish_hand,
    illegal_action_error,
    options_record,
    random_seed,
    table_at,
)
from euchre_env.errors import EuchreError, whole_number
from euchre_env.history import History, blank_history, write_histories
from euchre_env.observation import (
    OBSERVATION,
    Suits,
    as_vectors,
    encode,
    encode_views,
)
from euchre_env.view import Views

MAX_TABLES = 1 << 22
_MIN_TABLES_PER_THREAD = 2048  # With fewer, handing work to a thread costs more than it saves.

Position = Mapping[str, Any] | None
Seats = int | Sequence[int] | Array | None


class BatchStep(NamedTuple):
    """The result of a reset or a step. Each array is new, and has one row for each table."""

    observation: Array  # int8 [tables, OBSERVATION_SIZE], of the seat to act
    action_mask: Array  # int8 [tables, ACTIONS]
    seat: Array  # int8 [tables], the seat to act
    rewards: Array  # float32 [tables, SEATS], paid by the step just taken
    terminated: Array  # bool [tables]
    truncated: Array  # bool [tables]


class BatchEnv:
    """Plays `tables` games at once. A step that ends an episode also starts the table's next one.

    Episode `k` at table `t` is game `k * tables + t` of the seed. The argument `seats` is one seat
    or one for each table, and defaults to the seats to act. With `final=True`, a table whose hand
    ended in the last step shows the end of that hand instead of the next deal.

    A large batch is spread over `threads` cores, by default all. The results do not depend on that.
    Seeds must be below 2⁶³, and `actions_of` refuses an agent with memory.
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
        self.states = blank_states(0)  # It stays empty until the first reset.
        self._final_states = blank_states(tables)
        self._hand_ended = np.zeros(tables, bool)
        self._options = options_record(episode, reward, suits)
        useful_threads = max(1, tables // _MIN_TABLES_PER_THREAD)
        self._threads = min(thread_count(threads), useful_threads)
        self._seed = random_seed()
        # A reset adds `tables` to each game's number, so the first one starts from game 0.
        self._games = np.arange(tables) - tables

    @property
    def hand_ended(self) -> Array:
        """bool `[tables]`: where the last step ended a hand, whether or not the episode goes on."""
        return self._hand_ended.copy()

    def reset(
        self, seed: int | None = None, options: Position | Sequence[Position] = None
    ) -> BatchStep:
        """Start a new episode at every table. Without `seed`, the last seed's games continue.

        `options` give the first episode's `deal`, `dealer`, `score` or `history`: one dict for all
        tables, or a dict or None for each.
        """
        if seed is None:
            seed = self._seed
            games = self._games + self.tables
        else:
            seed = checked_seed(seed)
            games = np.arange(self.tables)
        self.states = self._start_states(seed, games, options)
        self._seed = seed
        self._games = games
        self._hand_ended.fill(False)
        view_records = self.views().records
        observations, masks = encode_views(view_records, bool(self._options["relative_suits"][0]))
        return BatchStep(
            observation=observations,
            action_mask=masks,
            seat=view_records["seat"].astype(np.int8),
            rewards=np.zeros((self.tables, SEATS), np.float32),
            terminated=np.zeros(self.tables, bool),
            truncated=np.zeros(self.tables, bool),
        )

    def step(self, actions: Array | Sequence[int]) -> BatchStep:
        """Take one action at every table. If any is illegal, raise an error and take none."""
        self._require_reset()
        actions = action_array(actions, self.tables)
        table = _first_illegal(self.states, self._options, actions)
        if table != NONE:
            views = self.views()[table : table + 1]
            where = f" at table {table}"
            raise illegal_action_error(int(actions[table]), views, self._options, where)

        observations = np.empty(self.tables, OBSERVATION)
        masks = np.zeros((self.tables, ACTIONS), np.int8)
        seats = np.empty(self.tables, np.int8)
        rewards = np.empty((self.tables, SEATS), np.float32)
        statuses = np.empty(self.tables, np.int8)
        self._run_in_threads(
            partial(_step, self._options, self._seed, self.tables),
            self.states,
            self._final_states,
            self._hand_ended,
            self._games,
            actions,
            observations,
            masks,
            seats,
            rewards,
            statuses,
        )
        terminated = statuses == TERMINATED
        truncated = statuses == TRUNCATED
        return BatchStep(as_vectors(observations), masks, seats, rewards, terminated, truncated)

    def observe(self, seats: Seats = None, final: bool = False) -> Array:
        """int8 `[tables, 446]`: the observations of `seats`, whether or not it is their turn."""
        return self._observations(self._checked_seats(seats)[:, None], final)

    def state(self, final: bool = False) -> Array:
        """int8 `[tables, 1784]`: the observations of seats 0 to 3, which show every dealt card."""
        all_seats = np.tile(np.arange(SEATS), (self.tables, 1))
        return self._observations(all_seats, final)

    def history(self, seats: Seats = None, final: bool = False) -> History:
        """List this hand's moves as `seats` saw them, as input for a sequence model."""
        view_records = self.views(seats, final).records
        relative = bool(self._options["relative_suits"][0])
        history = blank_history(self.tables)
        self._run_in_threads(partial(write_histories, relative), view_records, *history)
        return history

    def views(self, seats: Seats = None, final: bool = False) -> Views:
        """Return the views of `seats`, which agents take. Views are always in absolute suits."""
        view_records = empty_views(self.tables)
        states = self._states_to_show(final)
        self._run_in_threads(_write_views, states, self._checked_seats(seats), view_records)
        return Views(view_records)

    def actions_of(self, agent: SupportsAct) -> Array:
        """`[tables]`: the action that `agent` would take at each table, as ids for `step`."""
        return agent_actions(agent, self.views(), self._options)

    def _start_states(
        self, seed: int, games: Array, options: Position | Sequence[Position]
    ) -> StateArray:
        states = new_tables(seed, games, self.rules)
        if options is None:
            return states
        positions = [options] * self.tables if isinstance(options, Mapping) else options
        if len(positions) != self.tables:
            raise EuchreError(f"options needs one dict, or one for each of {self.tables} tables")
        for table, position in enumerate(positions):
            try:
                if position:
                    states[table] = table_at(self.rules, seed, games[table], position).record
            except EuchreError as error:
                raise EuchreError(f"the options of table {table}: {error}") from None
        return states

    def _observations(self, seats: Array, final: bool) -> Array:
        """For `seats` of shape `[tables, n]`, return each table's `n` observations end to end."""
        records = np.empty(seats.shape, OBSERVATION)
        states = self._states_to_show(final)
        self._run_in_threads(partial(_write_observations, self._options), states, seats, records)
        return as_vectors(records.ravel()).reshape(self.tables, -1)

    def _states_to_show(self, final: bool) -> StateArray:
        self._require_reset()
        if not final:
            return self.states
        # `take` copies whole records, which is faster than the field-by-field `copy`.
        states = self.states.take(np.arange(self.tables))
        states[self._hand_ended] = self._final_states[self._hand_ended]
        return states

    def _checked_seats(self, seats: Seats) -> Array:
        """Return `[tables]` of seats, in which NONE stands for the seat to act."""
        if seats is None:
            return np.full(self.tables, NONE, np.int64)
        given = np.asarray(seats)
        well_formed = given.shape in ((), (self.tables,)) and given.dtype.kind in "iu"
        if not well_formed or given.min() < 0 or given.max() >= SEATS:
            raise EuchreError(f"give a seat from 0 to 3, or one for each of {self.tables} tables")
        return np.full(self.tables, given, np.int64)

    def _run_in_threads(self, work: Callable[..., None], *arrays: Array) -> None:
        """Call `work` on arrays with a row for each table. Each thread gets a slice of the rows."""
        if self._threads == 1:
            work(*arrays)
            return

        def work_on(rows: slice) -> None:
            work(*(array[rows] for array in arrays))

        tables_per_thread = math.ceil(self.tables / self._threads)
        list(map_in_threads(work_on, slices(self.tables, tables_per_thread), self._threads))

    def _require_reset(self) -> None:
        if not len(self.states):
            raise EuchreError("call reset() first")


@entry_point
def _first_illegal(states: StateArray, options: Array, actions: Array) -> int:
    """Find the first table whose action is illegal, or return NONE."""
    for table, state in enumerate(states):
        if not is_legal(state, absolute_action(state, options[0], actions[table])):
            return table
    return NONE


@entry_point
def _step(
    options: Array,
    seed: int,
    total_tables: int,
    states: StateArray,
    final_states: StateArray,
    hand_ended: Array,
    games: Array,
    actions: Array,
    observations: Array,
    masks: Array,
    seats: Array,
    rewards: Array,
    statuses: Array,
) -> None:
    """Take legal `actions` at a slice of the tables, and write the results to the last five."""
    blank = np.zeros(1, OBSERVATION)
    for table in range(len(states)):
        state = states[table]
        engine.step(state, absolute_action(state, options[0], actions[table]))
        hand_ended[table] = state.current.phase == OVER
        if hand_ended[table]:
            final_states[table] = state
        reward, statuses[table] = finish_hand(state, options[0])
        for seat in range(SEATS):
            rewards[table, seat] = -reward if engine.team_of(seat) else reward
        if statuses[table] != RUNNING:
            games[table] += total_tables
            start_game(state, seed, games[table])
        seats[table] = state.current.turn
        # Clearing each row just before it is filled saves a pass through the cache.
        observations[table] = blank[0]
        encode(state.current, options[0].relative_suits, observations[table], masks[table])


@inlined
def _write_view(state: State, seat: int, view_records: ViewArray, row: int) -> None:
    """Write the view of `seat`, or for NONE that of the seat to act, to `view_records[row]`."""
    view_records[row] = state.current
    if seat != NONE:
        engine.fill_private_fields(state, seat, view_records[row])


@entry_point
def _write_views(states: StateArray, seats: Array, view_records: ViewArray) -> None:
    for table, state in enumerate(states):
        _write_view(state, seats[table], view_records, table)


@entry_point
def _write_observations(
    options: Array, states: StateArray, seats: Array, observations: Array
) -> None:
    """Encode the observation of each of `seats`. Both it and `observations` are `[tables, n]`."""
    record: ViewArray = np.empty(1, VIEW)  # type: ignore[assignment]
    blank = np.zeros(1, OBSERVATION)
    unused_mask = np.zeros(ACTIONS, np.int8)
    for table, state in enumerate(states):
        for column in range(seats.shape[1]):
            _write_view(state, seats[table, column], record, 0)
            observations[table, column] = blank[0]
            encode(record[0], options[0].relative_suits, observations[table, column], unused_mask)
