"""Arrays of tables: making, stepping and looking at them from Python, with the input checked."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from euchre_env._support.bits import has
from euchre_env._support.jit import entry_point, jitable
from euchre_env.core import engine
from euchre_env.core.actions import ACTION_NAMES, ACTIONS, action_names
from euchre_env.core.rng import checked_seed, fold_in, random_below, random_bits
from euchre_env.core.rules import DEFAULT_RULES, Rules
from euchre_env.core.state import NONE, OVER, RULES, SEATS, STATE, TEAMS, VIEW, Array, State
from euchre_env.errors import EuchreError, IllegalActionError, whole_number

_DEALS, _COINS, _FIRST_DEALERS = range(3)  # the streams of one seed


@lru_cache
def rules_record(rules: Rules) -> Array:
    fields = rules.to_dict() | {
        "makers_lose": rules.euchre_penalty == "makers_lose",
        "lead_left_of_loner": rules.loner_lead == "left_of_loner",
    }
    return np.array([tuple(fields[name] for name in RULES.names or ())], RULES)


def rules_from_record(record: np.void) -> Rules:
    return Rules(
        stick_the_dealer=bool(record["stick_the_dealer"]),
        target_score=int(record["target_score"]),
        lone_march_points=int(record["lone_march_points"]),
        euchre_penalty="makers_lose" if record["makers_lose"] else "defenders_gain",
        dealer_may_take_over=bool(record["dealer_may_take_over"]),
        defend_alone=bool(record["defend_alone"]),
        canadian_loner=bool(record["canadian_loner"]),
        loner_lead="left_of_loner" if record["lead_left_of_loner"] else "left_of_dealer",
    )


def checked_score(score: object, rules: Rules) -> tuple[int, int]:
    """The two teams' points in a game that is still going."""
    if not isinstance(score, Sequence | np.ndarray) or len(score) != TEAMS:
        raise EuchreError(f"a score is two numbers, one for each team, not {score!r}")
    floor = -engine.MAX_HANDS * engine.LONE_EUCHRE_POINTS * (rules.euchre_penalty == "makers_lose")
    first, second = (whole_number("a score", side, floor, rules.target_score - 1) for side in score)
    return first, second


def new_tables(seed: int, games: Array | Sequence[int], rules: Rules = DEFAULT_RULES) -> Array:
    """A table for each of the numbered `games`, with its first hand dealt."""
    states = np.zeros(len(games), STATE)
    _start_games(states, rules_record(rules), checked_seed(seed), np.asarray(games, np.int64))
    return states


@jitable
def start_game(state: State, seed: int, game: int) -> None:
    state.deal_key = fold_in(fold_in(seed, _DEALS), game)
    state.policy_key = fold_in(fold_in(seed, _COINS), game)
    state.hand_number = 0
    for team in range(TEAMS):
        state.current.score[team] = 0
    engine.shuffle(state)
    engine.deal(state, random_below(random_bits(fold_in(seed, _FIRST_DEALERS), game), SEATS))


@entry_point
def _start_games(states: Array, rules: Array, seed: int, games: Array) -> None:
    for table in range(len(states)):
        states[table].current.rules = rules[0]
        start_game(states[table], seed, games[table])


@entry_point
def deal_next_hands(states: Array) -> Array:
    """Deal again wherever a hand is over and the game is not. Says which games go on."""
    going_on = np.empty(len(states), np.bool_)
    for table, state in enumerate(states):
        going_on[table] = not engine.game_is_over(state)
        if going_on[table] and state.current.phase == OVER:
            engine.next_hand(state)
    return going_on


def views_at(states: Array, tables: Array) -> Array:
    """Copies of the views of the seats to act at the given tables."""
    views = np.empty(len(tables), VIEW)
    _copy_views(states, tables, views)
    return views


@entry_point
def _copy_views(states: Array, tables: Array, views: Array) -> None:
    for row, table in enumerate(tables):
        views[row] = states[table].current


@entry_point
def write_views(states: Array, seat: int, views: Array) -> None:
    """Write what `seat` sees at each table into `views`."""
    for table, state in enumerate(states):
        views[table] = state.current
        engine.fill_private_fields(state, seat, views[table])


@jitable
def is_legal(state: State, action: int) -> bool:
    return 0 <= action < ACTIONS and has(state.current.legal, action)


@entry_point
def try_step(states: Array, tables: Array, actions: Array) -> int:
    """Take `actions` at `tables` and return NONE, or take none and return an illegal one's row."""
    for row, table in enumerate(tables):
        if not is_legal(states[table], actions[row]):
            return row
    for row, table in enumerate(tables):
        engine.step(states[table], actions[row])
    return NONE


def action_array(actions: object, count: int) -> Array:
    """`actions` as `count` integers."""
    array = np.asarray(actions)
    if array.shape != (count,) or array.dtype.kind not in "iu":
        raise EuchreError(
            f"expected {count} integer actions, not an array of {array.dtype} "
            f"with shape {array.shape}"
        )
    return np.ascontiguousarray(array, np.int64)


def illegal_action(action: int, legal: int | Array, where: str = "") -> IllegalActionError:
    name = f"{ACTION_NAMES[action]} (action {action})" if 0 <= action < ACTIONS else action
    choices = ", ".join(action_names(legal)) or "none, as the hand is over"
    return IllegalActionError(f"{name} is not legal{where}; legal actions: {choices}")
