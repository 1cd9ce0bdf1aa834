"""The core of the single-agent environments: tables with a learner in one seat of each."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from gymnasium.spaces import Space

from euchre_agents.agent import AgentError
from euchre_agents.envs.pool_seating import PoolArrays, PoolSeating, sample_players
from euchre_agents.envs.seeding import TableSeeds, checked_env_seed, engine_seed
from euchre_agents.pool import Pool
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS, PASS, action_id
from euchre_env.core.rng import MAX_SEED, random_below, random_bits
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import NONE, OVER, SEATS, STATE, VIEW, Array, Int64, State, record_dtype
from euchre_env.core.state_arrays import is_legal, new_tables, start_game, views_at
from euchre_env.envs.batch import MAX_TABLES
from euchre_env.envs.episodes import (
    GOING,
    OPTIONS,
    TERMINATED,
    TRUNCATED,
    Episode,
    Player,
    Reward,
    absolute_action,
    close_hand,
    forfeit_cost,
    id_of_name,
    moves_of,
    options_record,
    table_at,
)
from euchre_env.envs.spaces import bits_space, masked_observation_space
from euchre_env.errors import EuchreError, one_of, whole_number
from euchre_env.observation import (
    OBSERVATION,
    OBSERVATION_SIZE,
    RELATIVE_ACTIONS,
    Suits,
    anchor_suit,
    encode,
    encode_multi_hot,
)
from euchre_env.render.modes import RENDER_MODES, render
from euchre_env.table import Table
from euchre_env.view import Views

_SEAT_COIN = -1  # a counter that no decision uses
_NO_LIMIT = 2**63 - 1


class Slot:
    """The episode at one table."""

    seed: Int64
    game: Int64
    steps: Int64
    learner: int  # its seat
    status: int
    reward: int  # the learner's, not yet paid


SLOT = record_dtype(Slot)


class SeatedTables:
    """docs/environment.md explains the options."""

    def __init__(
        self,
        count: int,
        partner: Pool = "heuristic",
        opponents: Pool = "heuristic",
        seat: int | Literal["random"] = 0,
        rules: Rules = DEFAULT_RULES,
        episode: Episode = "game",
        reward: Reward = "points",
        suits: Suits = "absolute",
        mask_in_observation: bool = False,
        observation_key: str = "observation",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        one_of("render_mode", render_mode, (None, *RENDER_MODES))
        if not isinstance(mask_in_observation, bool):
            raise EuchreError(f"mask_in_observation must be a bool, not {mask_in_observation!r}")
        self.count = whole_number("num_envs", count, 1, MAX_TABLES)
        self.render_mode, self._rules = render_mode, Rules.of(rules)
        self._options = options_record(episode, reward, suits)
        self._seat = NONE if seat == "random" else whole_number("seat", seat, 0, SEATS - 1)
        self._key = observation_key if mask_in_observation else None
        limit = _NO_LIMIT if max_episode_steps is None else max_episode_steps
        self._max_steps = whole_number("max_episode_steps", limit, 1, _NO_LIMIT)
        self._states = new_tables(0, np.arange(count), self._rules)
        self._seating = PoolSeating(count, partner, opponents)
        self._seats = self._seating.seats
        self._slots = np.zeros(count, SLOT)
        self._seeds = TableSeeds(count)
        self._slots["seed"] = [self._seeds.seed(table) for table in range(count)]
        self._slots["game"] = NONE
        self.everywhere = np.ones(count, bool)
        self._started = False
        self._numbers = range(count)  # of the tables, in the whole that they may be a part of
        self._whole: SeatedTables | None = None

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self._whole is None:
            return super().__reduce_ex__(protocol)
        return SeatedTables.only, (self._whole, self._numbers[0])

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._states, self._slots = self._states.view(STATE), self._slots.view(SLOT)
        self._options = self._options.view(OPTIONS)

    @property
    def started(self) -> bool:
        self._started = self._started or NONE not in self._slots["game"]
        return self._started

    def only(self, index: int) -> Self:
        """One of the tables. It shares its game with the whole."""
        part, row = object.__new__(type(self)), slice(index, index + 1)
        vars(part).update(vars(self), _whole=self)
        part.count, part.everywhere, part._numbers = 1, self.everywhere[row], self._numbers[row]
        part._states, part._slots, part._seats = (
            self._states[row],
            self._slots[row],
            self._seats[row],
        )
        return part

    def seeds(self) -> tuple[int, ...]:
        return tuple(map(self._seeds.seed, self._numbers))

    def generator(self) -> np.random.Generator:
        return self._seeds.generator(self._numbers[0])

    def assign_generator(self, generator: np.random.Generator) -> None:
        """For every episode from the next on, until `restart` is given a seed."""
        self._seeds.assign_generator(self._numbers, generator)

    def set_players(self, partner: Pool | None, opponents: Pool | None) -> None:
        if self.count != len(self._seating.seats):
            raise EuchreError("the tables of a vector environment share their pools: set all")
        self._seating.replace(partner, opponents)

    def players(self) -> list[dict[str, str]]:
        self._require_reset()
        name_at, learners = self._seating.name_of, self._slots["learner"].tolist()
        return [
            {
                "partner": name_at(places[engine.partner_of(learner)]),
                "opponents": name_at(places[engine.left_of(learner)]),
            }
            for learner, places in zip(learners, self._seats.tolist(), strict=True)
        ]

    def observation_space(self) -> Space[Any]:
        return masked_observation_space(self._key) if self._key else bits_space(OBSERVATION_SIZE)

    def restart(
        self,
        where: Array,
        seeds: Sequence[int | None] = (),
        options: Sequence[Mapping[str, Any] | None] = (),
    ) -> None:
        """Start the next episode at the marked tables; game 0 of its seed where one is given.

        `seeds` and `options` go by table.
        """
        checked = [None if seed is None else checked_env_seed(seed) for seed in seeds]
        for table, seed in enumerate(checked):
            if seed is not None and where[table]:
                self._reseed(table, engine_seed(seed))
                self._seeds.set_seed(self._numbers[table], seed)
        for table in np.flatnonzero(where).tolist() if self._seeds.assigned_generators else ():
            if generator := self._seeds.assigned_generators.get(self._numbers[table]):
                self._reseed(table, int(generator.integers(MAX_SEED)))
        _restart(
            self._states, self._slots, self._seats, where, self._seat, *self._seating.pool_arrays
        )
        for table, position in enumerate(options):
            if position and where[table]:
                slot = self._slots[table]
                self._states[table] = table_at(self._rules, slot.seed, slot.game, position).record
        self._play_on(where)

    def step(self, actions: Array, where: Array) -> tuple[Array, Array]:
        """Act at the marked tables, and play on. Returns rewards and `[terminated, truncated]`."""
        self._require_reset()
        refused = _act(self._states, self._slots, self._options, actions, where)
        if refused != NONE:
            action_id(int(actions[refused]))  # raises the error that names it
        self._play_on(where)
        return _collect(self._slots, where, self._max_steps)

    def observe(self, where: Array | None = None) -> tuple[Any, Array]:
        """Fresh observations, in the form of their space, and masks: zeros outside `where`."""
        where = self.everywhere if where is None else where
        self._require_reset()
        vectors = np.zeros((self.count, OBSERVATION_SIZE), np.int8)
        masks = np.zeros((self.count, ACTIONS), np.int8)
        _observe(self._states, self._slots, self._options, where, vectors, masks)
        return {self._key: vectors, "action_mask": masks.copy()} if self._key else vectors, masks

    def action_masks(self) -> Array:
        self._require_reset()
        return _action_masks(self._states, self._slots, self._options)

    def actions_of(self, agent: Player) -> Array:
        """What `agent` would do in the learner's seats: `pass` where no hand is in play."""
        self._require_reset()
        actions = np.full(self.count, PASS)
        tables = np.flatnonzero(self._slots["status"] == GOING)
        if len(tables):
            actions[tables] = moves_of(agent, Views(views_at(self._states, tables)), self._options)
        return actions

    def id_of_name(self, name: str) -> int:
        """At the first table."""
        return id_of_name(name, self.table(0).views(), self._options)

    def table(self, index: int) -> Table:
        """A copy of one table, hidden cards included."""
        self._require_reset()
        return Table.from_state(self._states[index])

    def close(self) -> None:
        if self._whole is None:
            self._seating.close()

    def _reseed(self, table: int, seed: int) -> None:
        self._slots[table].seed, self._slots[table].game = seed, NONE

    def _play_on(self, where: Array) -> None:
        lineup = self._seating.lineup
        try:
            lineup.play(self._states, self._seats)
            while _close_hands(self._states, self._slots, self._options):
                lineup.play(self._states, self._seats)
        except AgentError as error:
            raise AgentError(f"{error}\nfirst table's seed: {self._slots[0].seed}") from error
        if self.render_mode == "human":
            for table in np.flatnonzero(where).tolist():
                render(self.table(table), self.render_mode)

    def _require_reset(self) -> None:
        if not (self._started or self.started):
            raise EuchreError("call reset() first")


def row_of(observations: Any, row: int) -> Any:
    """One table's part of what `observe` returns."""
    if isinstance(observations, dict):
        return {key: values[row] for key, values in observations.items()}
    return observations[row]


@entry_point
def _restart(
    states: Array, slots: Array, seats: Array, where: Array, seat: int, *pools: Array
) -> None:
    draws = PoolArrays(*pools)  # a named tuple would be slow to pass in
    for table, slot in enumerate(slots):
        if where[table]:
            slot.game, slot.steps, slot.status, slot.reward = slot.game + 1, 0, GOING, 0
            start_game(states[table], slot.seed, slot.game)
            drawn = random_below(random_bits(states[table].policy_key, _SEAT_COIN), SEATS)
            slot.learner = drawn if seat == NONE else seat
            sample_players(draws, states[table].policy_key, slot.learner, seats[table])


@entry_point
def _act(states: Array, slots: Array, options: Array, actions: Array, where: Array) -> int:
    """Returns NONE, or does nothing and returns a table whose action is out of range."""
    for table, action in enumerate(actions):
        if where[table] and not 0 <= action < ACTIONS:
            return table
    for table, slot in enumerate(slots):
        if where[table] and slot.status == GOING:
            state = states[table]
            action = absolute_action(state, options[0], actions[table])
            if is_legal(state, action):
                engine.step(state, action)
            else:
                slot.reward -= forfeit_cost(state, options[0], engine.team_of(slot.learner))
                slot.status = TERMINATED
    return NONE


@entry_point
def _close_hands(states: Array, slots: Array, options: Array) -> bool:
    """Pay for the hands that are over. Says whether any table has dealt again."""
    dealt = False
    for table, slot in enumerate(slots):
        if slot.status == GOING and states[table].current.phase == OVER:
            reward, slot.status = close_hand(states[table], options[0])
            slot.reward += -reward if engine.team_of(slot.learner) else reward
            dealt |= slot.status == GOING
    return dealt


@entry_point
def _collect(slots: Array, where: Array, max_steps: int) -> tuple[Array, Array]:
    rewards, endings = np.zeros(len(slots)), np.zeros((2, len(slots)), np.bool_)
    for table, slot in enumerate(slots):
        if where[table]:
            rewards[table], slot.reward, slot.steps = slot.reward, 0, slot.steps + 1
            endings[0, table] = slot.status == TERMINATED
            endings[1, table] = slot.status == TRUNCATED or slot.steps >= max_steps
    return rewards, endings


@entry_point
def _observe(
    states: Array, slots: Array, options: Array, where: Array, vectors: Array, masks: Array
) -> None:
    view, records = np.empty(1, VIEW), vectors.reshape(-1).view(OBSERVATION)
    for table, slot in enumerate(slots):
        if not where[table]:
            continue
        view[0] = states[table].current
        engine.fill_private_fields(states[table], slot.learner, view[0])
        view[0].legal = _offered(states[table], slot)
        encode(view[0], options[0].relative, records[table], masks[table])


@entry_point
def _action_masks(states: Array, slots: Array, options: Array) -> Array:
    masks = np.zeros((len(slots), ACTIONS), np.bool_)
    for table, slot in enumerate(slots):
        names = RELATIVE_ACTIONS[anchor_suit(states[table].current, options[0].relative)]
        encode_multi_hot(masks[table], _offered(states[table], slot), names)
    return masks


@inlined
def _offered(state: State, slot: Slot) -> int:
    """A policy may be asked even after the episode's end, and needs something to choose."""
    return state.current.legal if slot.status == GOING else 1 << PASS
