"""What all the environments share: their options, and what a step pays and when it ends."""

import secrets
from collections.abc import Mapping
from typing import Any, Literal, Protocol

import numpy as np

from euchre_env._support.jit import inlined, jitable
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS, action_id
from euchre_env.core.rng import checked_seed
from euchre_env.core.rules import Rules
from euchre_env.core.state import NONE, OVER, Array, State, record_dtype
from euchre_env.core.state_arrays import action_array, illegal_action
from euchre_env.errors import EuchreError, IllegalActionError, one_of
from euchre_env.observation import RELATIVE_ACTIONS, Suits, anchor_suit, is_relative, rename_actions
from euchre_env.table import Table
from euchre_env.view import Views

Episode = Literal["game", "hand"]
Reward = Literal["points", "win"]

GOING, TERMINATED, TRUNCATED = range(3)
POSITION_KEYS = ("deal", "dealer", "score", "history")
_EXACT_BITS = 53  # of a whole number, in every JSON reader


class Options:
    whole_game: bool
    pays_win: bool
    relative: bool


OPTIONS = record_dtype(Options)


def options_record(episode: Episode, reward: Reward, suits: Suits) -> Array:
    """The checked options, as a one-element array."""
    one_of("episode", episode, ("game", "hand"))
    one_of("reward", reward, ("points", "win"))
    if reward == "win" and episode == "hand":
        raise EuchreError("reward='win' needs whole games, so it cannot go with episode='hand'")
    return np.array([(episode == "game", reward == "win", is_relative(suits))], OPTIONS)


def random_seed() -> int:
    return secrets.randbits(_EXACT_BITS)


def seed_or_random(seed: int | None) -> int:
    """With a seed that is known beforehand, an agent could look its deals up."""
    return random_seed() if seed is None else checked_seed(seed)


def table_at(rules: Rules, seed: int, game: int, options: Mapping[str, Any] | None) -> Table:
    """A game's table, at the position that `reset`'s options give. Other options are ignored."""
    if not isinstance(options, Mapping | None):
        raise EuchreError(f"a table's options are a dict, not {options!r}")
    position = {key: options[key] for key in POSITION_KEYS if key in options} if options else {}
    table = Table(rules, seed=seed, game=game, **position)
    if position and table.hand_is_over:
        raise EuchreError("the history given to reset() must stop before the hand's end")
    return table


class Player(Protocol):
    """An agent, as `euchre_agents.make` gives it."""

    def act(self, views: Views) -> Array: ...


def moves_of(agent: Player, views: Views, options: Array) -> Array:
    """An agent's moves, as the ids of an environment with these options."""
    if not hasattr(agent, "act"):
        raise EuchreError(f"{agent!r} is not an agent yet: pass it to euchre_agents.make first")
    return _renamed(action_array(agent.act(views), len(views)), views, options)


def id_of_name(name: str, views: Views, options: Array) -> int:
    """A name means the real card or suit, whatever id the environment has for it in this view."""
    return int(_renamed(np.array([action_id(name)]), views, options)[0])


def refusal(action: int, views: Views, options: Array, where: str) -> IllegalActionError:
    """The error for an environment's id that is illegal in this view. It names real cards."""
    real = int(_renamed(np.array([action]), views, options)[0])
    given = "" if real == action else f", where its id in relative suits is {action}"
    return illegal_action(real, views.records["legal"][0], where + given)


def _renamed(actions: Array, views: Views, options: Array) -> Array:
    return rename_actions(views.records, bool(options["relative"][0]), actions)


@inlined
def absolute_action(state: State, options: Options, action: int) -> int:
    """The engine's id for an action as the environment names it, or NONE if out of range."""
    if not 0 <= action < ACTIONS:
        return NONE
    return int(np.int64(RELATIVE_ACTIONS[anchor_suit(state.current, options.relative), action]))


@inlined
def close_hand(state: State, options: Options) -> tuple[int, int]:
    """Team 0's reward and the episode's status. Deals again if the episode outlives the hand."""
    view = state.current
    if view.phase != OVER:
        return 0, GOING
    winner = engine.winner(view)
    reward = engine.net_points(view, 0)
    if options.pays_win:
        reward = 0 if winner == NONE else 1 - 2 * winner
    if winner != NONE or not options.whole_game:
        return reward, TERMINATED
    if engine.game_is_over(state):
        return reward, TRUNCATED
    engine.next_hand(state)
    return reward, GOING


@jitable
def forfeit_cost(state: State, options: Options, team: int) -> int:
    """What an illegal action costs `team`: no legal play from here could lose more."""
    if options.pays_win:
        return 1
    view = state.current
    worst_euchre = engine.LONE_EUCHRE_POINTS if view.rules.defend_alone else engine.EUCHRE_POINTS
    worst_hand = max(view.rules.lone_march_points, worst_euchre)
    if not options.whole_game:
        return worst_hand
    others_run_out = engine.points_needed(view, 1 - team) - 1 + worst_hand
    if view.rules.makers_lose:  # the team can also be euchred in every hand that is left
        return others_run_out + worst_euchre * (engine.MAX_HANDS - state.hand_number)
    return others_run_out
