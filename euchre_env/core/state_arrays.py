"""The engine's interface to Python: creating, stepping and viewing arrays of tables.

`states` has one state for each table, and `tables` is an array of indices into it. Unlike the
engine, this module checks actions, scores and seeds.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from euchre_env._support.bits import has
from euchre_env._support.jit import entry_point, jitable
from euchre_env.core import engine
from euchre_env.core.actions import ACTION_NAMES, ACTIONS, action_names
from euchre_env.core.record_arrays import StateArray, ViewArray, blank_states, empty_views
from euchre_env.core.rng import checked_seed, fold_in, random_below, random_bits
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import (
    NONE,
    OVER,
    RULES,
    SEATS,
    TEAMS,
    Array,
    RulesRecord,
    State,
)
from euchre_env.errors import EuchreError, IllegalActionError, whole_number

# One seed gives these independent random streams.
_DEAL_STREAM, _POLICY_STREAM, _FIRST_DEALER_STREAM = range(3)


@lru_cache
def rules_record(rules: Rules) -> Array:
    """Convert `rules` to an array of one RULES record. It is cached, so do not modify it."""
    fields = rules.to_dict() | {
        "makers_lose": rules.euchre_penalty == "makers_lose",
        "lead_left_of_loner": rules.loner_lead == "left_of_loner",
    }
    # Starting from zeros also clears the padding, so that equal states have equal bytes.
    record = np.zeros(1, RULES)
    for name in RulesRecord.__annotations__:
        record[name] = fields[name]
    return record


def rules_from_record(record: RulesRecord) -> Rules:
    """Convert a RULES record back to `Rules`."""
    fields: Any = record  # NumPy finds a field faster by its key than as an attribute.
    return Rules(
        stick_the_dealer=bool(fields["stick_the_dealer"]),
        target_score=int(fields["target_score"]),
        lone_march_points=int(fields["lone_march_points"]),
        euchre_penalty="makers_lose" if fields["makers_lose"] else "defenders_gain",
        dealer_may_take_over=bool(fields["dealer_may_take_over"]),
        defend_alone=bool(fields["defend_alone"]),
        canadian_loner=bool(fields["canadian_loner"]),
        loner_lead="left_of_loner" if fields["lead_left_of_loner"] else "left_of_dealer",
    )


def checked_score(score: object, rules: Rules) -> tuple[int, int]:
    """Return the two teams' points, or raise if an unfinished game cannot have that score."""
    if not isinstance(score, Sequence | np.ndarray) or len(score) != TEAMS:
        raise EuchreError(f"a score is two numbers, one for each team, not {score!r}")
    minimum = 0
    if rules.euchre_penalty == "makers_lose":
        minimum = -engine.MAX_HANDS * engine.LONE_EUCHRE_POINTS
    maximum = rules.target_score - 1
    first, second = (whole_number("a score", points, minimum, maximum) for points in score)
    return first, second


def new_tables(seed: int, games: Array | Sequence[int], rules: Rules = DEFAULT_RULES) -> StateArray:
    """Return a state for each game number in `games`, with its first hand dealt."""
    states = blank_states(len(games))
    _start_games(states, rules_record(rules), checked_seed(seed), np.asarray(games, np.int64))
    return states


@jitable
def start_game(state: State, seed: int, game: int) -> None:
    """Reset `state` to the start of game number `game` of `seed`. Its rules stay."""
    state.deal_key = fold_in(fold_in(seed, _DEAL_STREAM), game)
    state.policy_key = fold_in(fold_in(seed, _POLICY_STREAM), game)
    state.hand_number = 0
    for team in range(TEAMS):
        state.current.score[team] = 0
    engine.shuffle(state)
    dealer_bits = random_bits(fold_in(seed, _FIRST_DEALER_STREAM), game)
    engine.deal(state, random_below(dealer_bits, SEATS))


@entry_point
def _start_games(states: StateArray, rules: Array, seed: int, games: Array) -> None:
    for table in range(len(states)):
        states[table].current.rules = rules[0]
        start_game(states[table], seed, games[table])


@entry_point
def deal_next_hands(states: StateArray) -> Array:
    """Deal the next hand wherever the hand is over and the game is not.

    Returns bool `[len(states)]`, which is true where the game continues.
    """
    continues = np.empty(len(states), np.bool_)
    for table, state in enumerate(states):
        continues[table] = not engine.game_is_over(state)
        if continues[table] and state.current.phase == OVER:
            engine.next_hand(state)
    return continues


def views_at(states: StateArray, tables: Array) -> ViewArray:
    """Return a copy of the view of the seat to act at each of `tables`."""
    view_records = empty_views(len(tables))
    _copy_views(states, tables, view_records)
    return view_records


@entry_point
def _copy_views(states: StateArray, tables: Array, view_records: ViewArray) -> None:
    for row, table in enumerate(tables):
        view_records[row] = states[table].current


@entry_point
def write_views(states: StateArray, seat: int, view_records: ViewArray) -> None:
    """Write the view of `seat` at each table into `view_records`."""
    for table, state in enumerate(states):
        view_records[table] = state.current
        engine.fill_private_fields(state, seat, view_records[table])


@jitable
def is_legal(state: State, action: int) -> bool:
    """Return whether the seat to act may take `action`, which can be any integer."""
    return 0 <= action < ACTIONS and has(state.current.legal, action)


@entry_point
def try_step(states: StateArray, tables: Array, actions: Array) -> int:
    """Take `actions[row]` at `tables[row]` for every row, and return NONE.

    If any action is illegal, no table changes, and the first such row is returned.
    """
    for row, table in enumerate(tables):
        if not is_legal(states[table], actions[row]):
            return row
    for row, table in enumerate(tables):
        engine.step(states[table], actions[row])
    return NONE


def action_array(actions: object, count: int) -> Array:
    """Return a user's `actions` as int64 `[count]`, or raise if the shape or type is wrong."""
    array = np.asarray(actions)
    if array.shape != (count,) or array.dtype.kind not in "iu":
        raise EuchreError(
            f"expected {count} integer actions, not an array of {array.dtype} "
            f"with shape {array.shape}"
        )
    return np.ascontiguousarray(array, np.int64)


def illegal_action(action: int, legal: int | Array, where: str = "") -> IllegalActionError:
    """Build the error for an illegal action. `where` is a phrase such as " for seat 2"."""
    name = f"{ACTION_NAMES[action]} (action {action})" if 0 <= action < ACTIONS else action
    choices = ", ".join(action_names(legal)) or "none, as the hand is over"
    return IllegalActionError(f"{name} is not legal{where}; legal actions: {choices}")
