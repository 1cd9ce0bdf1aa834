"""The core of the single-agent environments: tables at which a learner has one seat."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, SupportsIndex

import numpy as np
from gymnasium.spaces import Space

from euchre_agents.agent import Agent, AgentError, has_reset
from euchre_agents.envs import compiled
from euchre_agents.envs.compiled import EPISODE
from euchre_agents.envs.pool_seating import PoolSeating
from euchre_agents.envs.seeding import TableSeeds, checked_env_seed, engine_seed
from euchre_agents.pool import Pool
from euchre_agents.rollout.lineup import checked_actions
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS, PASS, action_id
from euchre_env.core.rng import MAX_SEED
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import NONE, SEATS, STATE, Array
from euchre_env.core.state_arrays import new_tables, views_at
from euchre_env.envs.batch import MAX_TABLES
from euchre_env.envs.episodes import (
    OPTIONS,
    RUNNING,
    Episode,
    Reward,
    SupportsAct,
    agent_actions,
    convert_ids,
    id_of_name,
    options_record,
    table_at,
)
from euchre_env.envs.spaces import binary_space, masked_observation_space
from euchre_env.errors import EuchreError, one_of, whole_number
from euchre_env.observation import OBSERVATION_SIZE, Suits
from euchre_env.render.modes import RENDER_MODES, render
from euchre_env.table import Table
from euchre_env.view import Views

_NO_STEP_LIMIT = 2**63 - 1


class LearnerTables:
    """Runs `count` tables, and plays the other seats until each table waits for the learner.

    `EuchreEnv` explains the options. The argument `where` of a method is a bool `[count]` that
    selects tables, and `all_tables` selects them all.
    """

    def __init__(
        self,
        count: int,
        partner: Pool = "builtin:heuristic",
        opponents: Pool = "builtin:heuristic",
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
        if max_episode_steps is None:
            max_episode_steps = _NO_STEP_LIMIT
        self.count = whole_number("num_envs", count, 1, MAX_TABLES)
        self.render_mode = render_mode
        self.all_tables = np.ones(count, bool)
        self._rules = Rules.of(rules)
        self._options = options_record(episode, reward, suits)
        self._seat = NONE if seat == "random" else whole_number("seat", seat, 0, SEATS - 1)
        self._observation_key = observation_key if mask_in_observation else None
        self._max_steps = whole_number("max_episode_steps", max_episode_steps, 1, _NO_STEP_LIMIT)

        self._states = new_tables(0, np.arange(count), self._rules)  # A reset deals them again.
        self._seeds = TableSeeds(count)
        self._episodes = np.zeros(count, EPISODE)
        self._episodes["seed"] = [self._seeds.seed(table) for table in range(count)]
        self._episodes["game"] = NONE
        self._started = False
        self._seating = PoolSeating(count, partner, opponents)
        self._seats = self._seating.seats

        # An object from `only` has a parent, and indexes the shared seeds as its parent does.
        self._parent: LearnerTables | None = None
        self._table_ids = range(count)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if self._parent is None:
            return super().__reduce_ex__(protocol)
        # Copying a slice of an array would detach it, so slice the parent's copy instead.
        return LearnerTables.only, (self._parent, self._table_ids[0])

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        # Numba dispatches slowly on an unpickled dtype, which is equal but not identical.
        self._states = self._states.view(STATE)  # type: ignore[assignment]
        self._episodes = self._episodes.view(EPISODE)
        self._options = self._options.view(OPTIONS)

    @property
    def started(self) -> bool:
        """Whether every table has been reset."""
        if not self._started:
            self._started = NONE not in self._episodes["game"]
        return self._started

    def only(self, index: int) -> Self:
        """Select one table, for a sub-environment. It shares its memory with this object."""
        row = slice(index, index + 1)
        single = object.__new__(type(self))
        vars(single).update(vars(self))
        single.count = 1
        single.all_tables = self.all_tables[row]
        single._states = self._states[row]
        single._episodes = self._episodes[row]
        single._seats = self._seats[row]
        single._parent = self
        single._table_ids = self._table_ids[row]
        return single

    def seeds(self) -> tuple[int, ...]:
        """Return each table's `np_random_seed`."""
        return tuple(self._seeds.seed(table_id) for table_id in self._table_ids)

    def generator(self) -> np.random.Generator:
        """Return the first table's `np_random`."""
        return self._seeds.generator(self._table_ids[0])

    def assign_generator(self, generator: np.random.Generator) -> None:
        """Seed every later episode from `generator`, until `restart` is given a seed."""
        self._seeds.assign_generator(self._table_ids, generator)

    def set_players(self, partner: Pool | None, opponents: Pool | None) -> None:
        """Replace either pool, from each table's next episode on."""
        if self.count != len(self._seating.seats):
            raise EuchreError(
                "the tables of a vector environment share their pools: set them for all at once"
            )
        self._seating.replace(partner, opponents)

    def players(self) -> list[dict[str, str]]:
        """For each table, name the `partner` and the `opponents` of this episode."""
        self._require_reset()
        learner_seats = self._episodes["learner_seat"].tolist()
        return [
            {
                "partner": self._seating.name_of(indices[engine.partner_of(seat)]),
                "opponents": self._seating.name_of(indices[engine.left_of(seat)]),
            }
            for seat, indices in zip(learner_seats, self._seats.tolist(), strict=True)
        ]

    def observation_space(self) -> Space[Any]:
        """Build the observation space of one table."""
        if self._observation_key:
            return masked_observation_space(self._observation_key)
        return binary_space(OBSERVATION_SIZE)

    def restart(
        self,
        where: Array,
        seeds: Sequence[int | None] = (),
        options: Sequence[Mapping[str, Any] | None] = (),
    ) -> None:
        """Start the next episode at the selected tables.

        `seeds` and `options` are empty, or have an entry for each table. A table that is given a
        seed starts that seed's first game.
        """
        if seeds:
            self._set_seeds(where, seeds)
        if self._seeds.assigned_generators:
            self._seed_from_generators(where)
        pools = self._seating.pool_arrays
        compiled.start_episodes(
            self._states, self._episodes, self._seats, where, self._seat, *pools
        )
        for table, position in enumerate(options):
            if position and where[table]:
                episode = self._episodes[table]
                start = table_at(self._rules, episode.seed, episode.game, position)
                self._states[table] = start.record
        self._seating.start_games(where, self._table_ids.start)
        self._play_other_seats(where)

    def step(self, actions: Array, where: Array) -> tuple[Array, Array]:
        """Take the learner's `actions` at the selected tables, and play until its next turn.

        Returns rewards `[count]`, and bool `[2, count]` whose rows are terminated and truncated.
        """
        self._require_reset()
        table = compiled.take_actions(self._states, self._episodes, self._options, actions, where)
        if table != NONE:
            action_id(int(actions[table]))  # This raises the error for an id out of range.
        self._play_other_seats(where)
        return compiled.collect_step(self._episodes, where, self._max_steps)

    def observe(self, where: Array | None = None) -> tuple[Any, Array]:
        """Return new observations, in the form of their space, and int8 `[count, ACTIONS]` masks.

        The rows of tables that are not selected are zeros.
        """
        if where is None:
            where = self.all_tables
        self._require_reset()
        vectors = np.zeros((self.count, OBSERVATION_SIZE), np.int8)
        masks = np.zeros((self.count, ACTIONS), np.int8)
        compiled.write_observations(
            self._states, self._episodes, self._options, where, vectors, masks
        )
        if self._observation_key:
            return {self._observation_key: vectors, "action_mask": masks.copy()}, masks
        return vectors, masks

    def action_masks(self) -> Array:
        """Return the learner's action masks as bool `[count, ACTIONS]`."""
        self._require_reset()
        return compiled.action_masks(self._states, self._episodes, self._options)

    def actions_of(self, agent: SupportsAct) -> Array:
        """Ask `agent` to act for the learner at each table. It is `pass` in a finished episode."""
        self._require_reset()
        actions = np.full(self.count, PASS)
        running = np.flatnonzero(self._episodes["status"] == RUNNING)
        if len(running):
            views = Views(views_at(self._states, running))
            if agent.has_memory if isinstance(agent, Agent) else has_reset(agent):
                actions[running] = self._actions_with_memory(agent, views, running)
            else:
                actions[running] = agent_actions(agent, views, self._options)
        return actions

    def id_of_name(self, name: str) -> int:
        """Find the environment's id for a named action at the first table."""
        return id_of_name(name, self.table(0).views(), self._options)

    def table(self, index: int) -> Table:
        """Copy one table, hidden cards included."""
        self._require_reset()
        return Table.from_state(self._states[index])

    def close(self) -> None:
        """Close the agents. A table from `only` leaves them open, as the others still use them."""
        if self._parent is None:
            self._seating.close()

    def _actions_with_memory(self, agent: SupportsAct, views: Views, rows: Array) -> Array:
        """`agent_actions` at the tables in `rows`, if the agent has seen all the earlier turns."""
        seat = self._seating.in_learners_seat(agent)
        tables = self._table_ids.start + rows
        for table, steps in zip(tables.tolist(), self._episodes["steps"][rows], strict=True):
            if len(seat.turns.get(table, ())) < steps:
                raise EuchreError(
                    f"{seat.name} has memory, and has missed a turn of this episode: "
                    "ask the same agent object at every step"
                )
        return convert_ids(checked_actions(seat, views, tables), views, self._options)

    def _set_seeds(self, where: Array, seeds: Sequence[int | None]) -> None:
        # All are checked first, so that a bad one changes nothing.
        given = {
            table: checked_env_seed(seed) for table, seed in enumerate(seeds) if seed is not None
        }
        for table, seed in given.items():
            if where[table]:
                self._seeds.set_seed(self._table_ids[table], seed)
                self._deal_from(table, engine_seed(seed))

    def _seed_from_generators(self, where: Array) -> None:
        for table in np.flatnonzero(where).tolist():
            generator = self._seeds.assigned_generators.get(self._table_ids[table])
            if generator is not None:
                self._deal_from(table, int(generator.integers(MAX_SEED)))

    def _deal_from(self, table: int, seed: int) -> None:
        """Make the first game of `seed` the table's next episode."""
        episode = self._episodes[table]
        episode.seed = seed
        episode.game = NONE

    def _play_other_seats(self, where: Array) -> None:
        """Play every table to the learner's turn or the episode's end, and render the selected."""
        lineup = self._seating.lineup
        first_table = self._table_ids.start
        try:
            lineup.play(self._states, self._seats, first_table=first_table)
            while compiled.finish_hands(self._states, self._episodes, self._options):
                lineup.play(self._states, self._seats, first_table=first_table)
        except AgentError as error:
            raise AgentError(f"{error}\nfirst table's seed: {self._episodes[0].seed}") from error
        if self.render_mode == "human":
            for table in np.flatnonzero(where).tolist():
                render(self.table(table), self.render_mode)

    def _require_reset(self) -> None:
        # Reading the flag first saves a call on every step.
        if not (self._started or self.started):
            raise EuchreError("call reset() first")


def row_of(observations: Any, row: int) -> Any:
    """Select one table's observation from those that `LearnerTables.observe` returns."""
    if isinstance(observations, dict):
        return {key: values[row] for key, values in observations.items()}
    return observations[row]
