"""The core of the single-agent environments: tables with a learner in one seat of each."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Literal

import numpy as np
from gymnasium.spaces import Space

from euchre_agents.agent import AgentError
from euchre_agents.lineup import Lineup
from euchre_agents.specs import AgentLike, opened
from euchre_env import engine
from euchre_env.actions import ACTIONS, PASS, action_id
from euchre_env.batch import MAX_TABLES
from euchre_env.chance import below, checked_seed, coin
from euchre_env.episodes import (
    GOING,
    OPTIONS,
    TERMINATED,
    Episode,
    Reward,
    absolute_action,
    close_hand,
    forfeit_cost,
    options_record,
    random_seed,
    table_at,
)
from euchre_env.errors import EuchreError, one_of, whole_number
from euchre_env.jit import entry_point
from euchre_env.observation import OBSERVATION, OBSERVATION_SIZE, Suits, as_vectors, encode
from euchre_env.rendering import RENDER_MODES, render
from euchre_env.rules import DEFAULT_RULES, Rules
from euchre_env.spaces import bits_space, masked_observation_space
from euchre_env.state import NONE, OVER, SEATS, STATE, VIEW, Array, Int64, record_dtype
from euchre_env.table import Table
from euchre_env.tables import is_legal, new_tables, start_game

_LEARNER, _PARTNER, _OPPONENTS = range(3)  # places in the lineup
_AROUND_LEARNER = np.array([_LEARNER, _OPPONENTS, _PARTNER, _OPPONENTS], np.int8)
_SEAT_COIN = -1  # a counter that no decision uses


class Slot:
    """The episode at one table."""

    seed: Int64
    game: Int64
    learner: int  # its seat
    status: int
    reward: int  # the learner's, not yet paid


SLOT = record_dtype(Slot)


class SeatedTables:
    """docs/environment.md explains the options."""

    def __init__(
        self,
        count: int,
        partner: AgentLike = "heuristic",
        opponents: AgentLike = "heuristic",
        seat: int | Literal["random"] = 0,
        rules: Rules = DEFAULT_RULES,
        episode: Episode = "game",
        reward: Reward = "points",
        suits: Suits = "absolute",
        mask_in_observation: bool = False,
        observation_key: str = "observation",
        render_mode: str | None = None,
    ) -> None:
        one_of("render_mode", render_mode, (None, *RENDER_MODES))
        if not isinstance(mask_in_observation, bool):
            raise EuchreError(f"mask_in_observation must be a bool, not {mask_in_observation!r}")
        self.count = whole_number("num_envs", count, 1, MAX_TABLES)
        self.render_mode, self._rules = render_mode, Rules.of(rules)
        self._options = options_record(episode, reward, suits)
        self._seat = NONE if seat == "random" else whole_number("seat", seat, 0, SEATS - 1)
        self._key = observation_key if mask_in_observation else None
        self._agents = ExitStack()
        self._lineup = Lineup([None, *self._agents.enter_context(opened(partner, opponents))])
        self._states = new_tables(0, np.arange(count), self._rules)
        self._seats = np.zeros((count, SEATS), np.int8)
        self._slots = np.zeros(count, SLOT)
        self._slots["seed"], self._slots["game"] = [random_seed() for _ in range(count)], NONE
        self.everywhere = np.ones(count, bool)
        self.started = False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_agents": ExitStack()}  # a copy does not own the agents

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._states, self._slots = self._states.view(STATE), self._slots.view(SLOT)
        self._options = self._options.view(OPTIONS)

    def observation_space(self) -> Space[Any]:
        return masked_observation_space(self._key) if self._key else bits_space(OBSERVATION_SIZE)

    def restart(
        self,
        where: Array,
        seeds: Sequence[int | None] = (),
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """Start the next episode at the marked tables; game 0 of its seed where one is given."""
        for table, seed in enumerate(seeds):
            if seed is not None and where[table]:
                self._slots[table].seed, self._slots[table].game = checked_seed(seed), NONE
        _restart(self._states, self._slots, self._seats, where, self._seat)
        for table in np.flatnonzero(where).tolist() if options else ():
            slot = self._slots[table]
            self._states[table] = table_at(self._rules, slot.seed, slot.game, options).record
        self.started = True
        self._let_others_play()

    def step(self, actions: Array, where: Array) -> tuple[Array, Array]:
        """Act at the marked tables, and play on. Returns their rewards and statuses; else zeros."""
        self._require_reset()
        refused = _act(self._states, self._slots, self._options, actions, where)
        if refused != NONE:
            action_id(int(actions[refused]))  # raises the error that names it
        self._let_others_play()
        return _collect(self._slots, where)

    def observe(self, where: Array | None = None) -> tuple[Any, Array]:
        """Fresh observations, in the form of their space, and masks: zeros outside `where`."""
        self._require_reset()
        records, masks = np.zeros(self.count, OBSERVATION), np.zeros((self.count, ACTIONS), np.int8)
        where = self.everywhere if where is None else where
        _observe(self._states, self._slots, self._options, where, records, masks)
        vectors = as_vectors(records)
        return {self._key: vectors, "action_mask": masks.copy()} if self._key else vectors, masks

    def action_masks(self) -> Array:
        return self.observe()[1].astype(bool)

    def table(self, index: int) -> Table:
        """A copy of one table, hidden cards included."""
        self._require_reset()
        return Table.from_state(self._states[index])

    def render(self, index: int) -> str | Array | None:
        return render(self.table(index), self.render_mode)

    def close(self) -> None:
        self._agents.close()

    def _let_others_play(self) -> None:
        try:
            self._lineup.play(self._states, self._seats)
            while _close_hands(self._states, self._slots, self._options):
                self._lineup.play(self._states, self._seats)
        except AgentError as error:
            raise AgentError(f"{error}\nfirst table's seed: {self._slots[0].seed}") from error

    def _require_reset(self) -> None:
        if not self.started:
            raise EuchreError("call reset() first")


def row_of(observations: Any, row: int) -> Any:
    """One table's part of what `observe` returns."""
    if isinstance(observations, dict):
        return {key: values[row] for key, values in observations.items()}
    return observations[row]


@entry_point
def _restart(states: Array, slots: Array, seats: Array, where: Array, seat: int) -> None:
    for table, slot in enumerate(slots):
        if where[table]:
            slot.game, slot.status, slot.reward = slot.game + 1, GOING, 0
            start_game(states[table], slot.seed, slot.game)
            drawn = below(coin(states[table].coin_key, _SEAT_COIN), SEATS)
            slot.learner = drawn if seat == NONE else seat
            for distance in range(SEATS):
                seats[table, (slot.learner + distance) % SEATS] = _AROUND_LEARNER[distance]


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
def _collect(slots: Array, where: Array) -> tuple[Array, Array]:
    rewards, statuses = np.zeros(len(slots)), np.full(len(slots), GOING, np.int8)
    for table, slot in enumerate(slots):
        if where[table]:
            rewards[table], statuses[table], slot.reward = slot.reward, slot.status, 0
    return rewards, statuses


@entry_point
def _observe(
    states: Array, slots: Array, options: Array, where: Array, records: Array, masks: Array
) -> None:
    view = np.empty(1, VIEW)
    for table, slot in enumerate(slots):
        if not where[table]:
            continue
        view[0] = states[table].current
        engine.show_own_cards(states[table], slot.learner, view[0])
        if slot.status != GOING:  # a policy may be asked even now, and needs something to choose
            view[0].legal = 1 << PASS
        encode(view[0], options[0].relative, records[table], masks[table])
