"""Many four-seat tables stepped at once: arrays in, arrays out."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from euchre_env._support.jit import entry_point, inlined
from euchre_env._support.threads import map_in_threads, slices, thread_count
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS
from euchre_env.core.rng import checked_seed
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import DISCARD, MAX_MOVES, NONE, OVER, SEATS, STATE, VIEW, Array, State
from euchre_env.core.state_arrays import action_array, is_legal, new_tables, start_game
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
    table_at,
)
from euchre_env.errors import EuchreError, whole_number
from euchre_env.observation import (
    OBSERVATION,
    RELATIVE_ACTIONS,
    Suits,
    anchor_suit,
    as_vectors,
    encode,
    encode_views,
    relative_seat,
)
from euchre_env.view import Views

MAX_TABLES = 1 << 22
_MIN_TABLES_PER_THREAD = 2048  # below this, handing work over costs more than it saves

Position = Mapping[str, Any] | None
Seats = int | Sequence[int] | Array | None


class BatchStep(NamedTuple):
    """Fresh arrays with one row per table."""

    observation: Array  # int8 [tables, OBSERVATION_SIZE], of the seat to act
    action_mask: Array  # int8 [tables, ACTIONS]
    seat: Array  # int8 [tables], the seat to act
    rewards: Array  # float32 [tables, SEATS], paid by the step just taken
    terminated: Array  # bool [tables]
    truncated: Array  # bool [tables]


class History(NamedTuple):
    """A hand's moves as one seat saw them: int8 `[tables, 30]`, padded with -1."""

    seat: Array  # clockwise from the observer, as in the observation
    phase: Array  # 0 to 4: bid, take over, discard, defend, play
    action: Array  # the environment's id, or -1 for another seat's discard
    length: Array  # int8 [tables]


class BatchEnv:
    """`tables` games at once. Where an episode ends, the same step starts the next one.

    Episode `k` at table `t` is game `k * tables + t` of the seed. Methods that take `seats` take
    one seat or one for each table, and by default those to act. With `final`, they show a hand that
    the last step ended as it ended, rather than the deal after it.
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
        self._ended_hands, self._hand_ended = np.zeros(tables, STATE), np.zeros(tables, bool)
        self._options = options_record(episode, reward, suits)
        self._threads = max(1, min(thread_count(threads), tables // _MIN_TABLES_PER_THREAD))
        self._seed = random_seed()
        self._games = np.arange(tables) - tables

    @property
    def hand_ended(self) -> Array:
        """bool `[tables]`: where the last step ended a hand, whether or not the episode goes on."""
        return self._hand_ended.copy()

    def reset(
        self, seed: int | None = None, options: Position | Sequence[Position] = None
    ) -> BatchStep:
        """Start a new episode everywhere. Without a seed, the stream of games goes on.

        `options` give the first episode's `deal`, `dealer`, `score` or `history`: one dict for all
        tables, or a dict or None for each.
        """
        games = self._games + self.tables if seed is None else np.arange(self.tables)
        seed = self._seed if seed is None else checked_seed(seed)
        states = new_tables(seed, games, self.rules)
        positions = [options] * self.tables if isinstance(options, Mapping) else options
        if positions is not None and len(positions) != self.tables:
            raise EuchreError(f"options needs one dict, or one for each of {self.tables} tables")
        for table, position in enumerate(() if positions is None else positions):
            try:
                if position:
                    states[table] = table_at(self.rules, seed, games[table], position).record
            except EuchreError as error:
                raise EuchreError(f"the options of table {table}: {error}") from None
        self.states, self._seed, self._games = states, seed, games
        self._hand_ended.fill(False)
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
        self._spread(
            partial(_step, self._options, self._seed, self.tables),
            self.states, self._ended_hands, self._hand_ended, self._games,
            actions, observations, masks, seats, rewards, status,
        )  # fmt: skip
        ended = status == TERMINATED, status == TRUNCATED
        return BatchStep(as_vectors(observations), masks, seats, rewards, *ended)

    def observe(self, seats: Seats = None, final: bool = False) -> Array:
        """int8 `[tables, 446]`: the observations of some seats, on turn or not."""
        return self._observations(self._checked(seats)[:, None], final)

    def state(self, final: bool = False) -> Array:
        """int8 `[tables, 1784]`: the observations of seats 0 to 3, which show every dealt card."""
        return self._observations(np.tile(np.arange(SEATS), (self.tables, 1)), final)

    def history(self, seats: Seats = None, final: bool = False) -> History:
        """This hand's moves, for a sequence model."""
        views = self.views(seats, final).records
        moves = np.full((3, self.tables, MAX_MOVES), NONE, np.int8)
        self._spread(partial(_list_moves, self._options), views, *moves)
        return History._make([*moves, views["moves"].astype(np.int8)])

    def views(self, seats: Seats = None, final: bool = False) -> Views:
        """What agents take, in real suits."""
        views = np.empty(self.tables, VIEW)
        self._spread(_write_views, self._shown(final), self._checked(seats), views)
        return Views(views)

    def actions_of(self, agent: Player) -> Array:
        """The moves that `agent` would make at every table, as ids for `step`."""
        return moves_of(agent, self.views(), self._options)

    def _observations(self, seats: Array, final: bool) -> Array:
        records = np.empty(seats.shape, OBSERVATION)
        self._spread(partial(_observe, self._options), self._shown(final), seats, records)
        return as_vectors(records.ravel()).reshape(self.tables, -1)

    def _shown(self, final: bool) -> Array:
        self._require_reset()
        if not final:
            return self.states
        tables = np.arange(self.tables)
        states = self.states.take(tables)
        states[self._hand_ended] = self._ended_hands[self._hand_ended]
        return states

    def _checked(self, seats: Seats) -> Array:
        given = np.asarray(NONE if seats is None else seats)
        fitting = given.shape in ((), (self.tables,)) and given.dtype.kind in "iu"
        if seats is not None and not (fitting and 0 <= given.min() <= given.max() < SEATS):
            raise EuchreError(f"give a seat from 0 to 3, or one for each of {self.tables} tables")
        return np.full(self.tables, given, np.int64)

    def _spread(self, work: Callable[..., None], *rows: Array) -> None:
        """Do compiled `work` on arrays with a row for each table, a part on each thread."""
        if self._threads == 1:
            return work(*rows)
        parts = slices(self.tables, -(-self.tables // self._threads))
        list(map_in_threads(lambda part: work(*(row[part] for row in rows)), parts, self._threads))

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
    options: Array, seed: int, tables: int, states: Array, ended_hands: Array, hand_ended: Array,
    games: Array, actions: Array, observations: Array, masks: Array, seats: Array, rewards: Array,
    status: Array,
) -> None:  # fmt: skip
    blank = np.zeros(1, OBSERVATION)
    for table in range(len(states)):
        state = states[table]
        engine.step(state, absolute_action(state, options[0], actions[table]))
        hand_ended[table] = state.current.phase == OVER
        if hand_ended[table]:
            ended_hands[table] = state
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


@inlined
def _look(state: State, seat: int, views: Array, row: int) -> None:
    """For NONE, with the eyes of the seat to act."""
    views[row] = state.current
    if seat != NONE:
        engine.fill_private_fields(state, seat, views[row])


@entry_point
def _write_views(states: Array, seats: Array, views: Array) -> None:
    for table, state in enumerate(states):
        _look(state, seats[table], views, table)


@entry_point
def _observe(options: Array, states: Array, seats: Array, observations: Array) -> None:
    view, blank, mask = np.empty(1, VIEW), np.zeros(1, OBSERVATION), np.zeros(ACTIONS, np.int8)
    for table, state in enumerate(states):
        for place in range(seats.shape[1]):
            _look(state, seats[table, place], view, 0)
            observations[table, place] = blank[0]
            encode(view[0], options[0].relative, observations[table, place], mask)


@entry_point
def _list_moves(options: Array, views: Array, seats: Array, phases: Array, actions: Array) -> None:
    for table, view in enumerate(views):
        names = RELATIVE_ACTIONS[anchor_suit(view, options[0].relative)]
        for move in range(view.moves):
            seats[table, move] = relative_seat(view, view.move_seat[move])
            phases[table, move] = view.move_phase[move]
            action = view.discard if view.move_phase[move] == DISCARD else view.move_action[move]
            if action != NONE:
                actions[table, move] = names[action]
