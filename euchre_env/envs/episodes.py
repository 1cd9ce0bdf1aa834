"""What all the environments share: options, start positions, action ids, rewards and endings.

All the environments take these options. The first value of each is the default.

- `rules`: the house rules, as `Rules` or as a dict of those that differ from the defaults.
- `episode`: `"game"` or `"hand"`. A game is truncated after 200 hands.
- `reward`: `"points"` pays each hand's points to both seats of the team that gains by it, and their
  negative to the other team. `"win"` pays ±1 at the end, and needs `episode="game"`.
- `suits`: `"absolute"`, or `"relative"` to show trump always as clubs. That changes observations
  and action ids. A name such as "JH" always means the real card, in `step`, in views and in error
  messages. Our agents work in real suits too, and `action_of` converts their moves.
- `render_mode`: `None`, `"ansi"`, `"human"` or `"rgb_array"`. A render shows every card. `BatchEnv`
  has no such option.
"""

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

RUNNING, TERMINATED, TRUNCATED = range(3)  # the status of an episode
POSITION_KEYS = ("deal", "dealer", "score", "history")
_JSON_INTEGER_BITS = 53  # Every JSON reader keeps an integer of this size exact.


class OptionsRecord:
    """An environment's options, for compiled code."""

    whole_game: bool  # episode="game"
    win_reward: bool  # reward="win"
    relative_suits: bool  # suits="relative"


OPTIONS = record_dtype(OptionsRecord)


class SupportsAct(Protocol):
    """An agent from `euchre_agents.make`. This package cannot import its class."""

    def act(self, views: Views) -> Array: ...


def options_record(episode: Episode, reward: Reward, suits: Suits) -> Array:
    """Check the options, and return them as an array of one OPTIONS record."""
    one_of("episode", episode, ("game", "hand"))
    one_of("reward", reward, ("points", "win"))
    if reward == "win" and episode == "hand":
        raise EuchreError("reward='win' needs whole games, so it cannot go with episode='hand'")
    return np.array([(episode == "game", reward == "win", is_relative(suits))], OPTIONS)


def random_seed() -> int:
    """Draw an unpredictable seed. With a fixed default, an agent could look its deals up."""
    return secrets.randbits(_JSON_INTEGER_BITS)


def seed_or_random(seed: int | None) -> int:
    """Check `seed`, or draw one for None."""
    return random_seed() if seed is None else checked_seed(seed)


def table_at(rules: Rules, seed: int, game: int, options: Mapping[str, Any] | None) -> Table:
    """Start game number `game` of `seed`, at the position that the options of `reset` give.

    To start from a position of your choice, pass any of these keys as the `options` of `reset`.
    Other keys are ignored, because wrappers may pass their own.

    - `deal`: the cards, as in `{"hands": ["JH JD AH KH QH", ...], "upcard": "9C"}`.
    - `dealer`: the dealer's seat.
    - `score`: the two teams' points.
    - `history`: the actions so far, which must stop before the hand's end.

    The position holds for that episode only. An agent with memory sees the turns from there on.
    """
    if options is None:
        options = {}
    elif not isinstance(options, Mapping):
        raise EuchreError(f"a table's options are a dict, not {options!r}")
    position = {key: options[key] for key in POSITION_KEYS if key in options}
    table = Table(rules, seed=seed, game=game, **position)
    if position and table.hand_is_over:
        raise EuchreError("the history given to reset() must stop before the hand's end")
    return table


def agent_actions(agent: SupportsAct, views: Views, options: Array) -> Array:
    """Ask an agent for its actions, and return them as `[views]` of the environment's ids."""
    if not hasattr(agent, "act"):
        raise EuchreError(f"{agent!r} is not an agent yet: pass it to euchre_agents.make first")
    if callable(getattr(agent, "reset", None)):
        raise EuchreError(
            f"{agent!r} has memory, so it must see each of one seat's turns in order. Here you "
            "play all the seats: keep an instance for each, and reset it and ask it yourself"
        )
    actions = action_array(agent.act(views), len(views))
    return convert_ids(actions, views, options)


def id_of_name(name: str, views: Views, options: Array) -> int:
    """Find the environment's id for a named action in one view. A name means the real suit."""
    actions = np.array([action_id(name)])
    return int(convert_ids(actions, views, options)[0])


def illegal_action_error(
    action: int, views: Views, options: Array, where: str
) -> IllegalActionError:
    """Build the error for an environment's id that is illegal in one view. It names real cards."""
    absolute = int(convert_ids(np.array([action]), views, options)[0])
    if absolute != action:
        where += f", where its id in relative suits is {action}"
    return illegal_action(absolute, views.records["legal"][0], where)


def convert_ids(actions: Array, views: Views, options: Array) -> Array:
    """Convert absolute ids to the environment's, or back. The mapping is its own inverse."""
    return rename_actions(views.records, bool(options["relative_suits"][0]), actions)


@inlined
def absolute_action(state: State, options: OptionsRecord, action: int) -> int:
    """Convert an environment's id to the engine's, or to NONE if it is out of range."""
    if not 0 <= action < ACTIONS:
        return NONE
    anchor = anchor_suit(state.current, options.relative_suits)
    return int(np.int64(RELATIVE_ACTIONS[anchor, action]))


@inlined
def finish_hand(state: State, options: OptionsRecord) -> tuple[int, int]:
    """Return team 0's reward and the episode's status after an action.

    Only a hand that is over pays. If the episode goes on after it, this deals the next hand.
    """
    view = state.current
    if view.phase != OVER:
        return 0, RUNNING
    winner = engine.winner(view)
    reward = engine.net_points(view, 0)
    if options.win_reward:
        # This is +1 if team 0 has won the game, and -1 if team 1 has.
        reward = 0 if winner == NONE else 1 - 2 * winner
    if winner != NONE or not options.whole_game:
        return reward, TERMINATED
    if engine.game_is_over(state):  # It has reached the limit on hands without a winner.
        return reward, TRUNCATED
    engine.next_hand(state)
    return reward, RUNNING


@jitable
def forfeit_cost(state: State, options: OptionsRecord, team: int) -> int:
    """Return the reward that `team` loses for an illegal action.

    PettingZoo's `raw_env()` and `BatchEnv` raise `IllegalActionError`, and change nothing. In
    PettingZoo's `env()` and in Gymnasium, an illegal action ends the episode with a forfeit. An id
    outside 0-32 is an error everywhere.

    A forfeit costs as much as legal play could lose in the rest of the episode, so it never pays.
    Under the default rules, that is 4 for a hand, and 1 for a game with `reward="win"`. For a game
    by points, it is the points that the opponents still need, plus 3. Under the rule
    `euchre_penalty="makers_lose"`, it adds a euchre for every hand that the game may still last.
    """
    if options.win_reward:
        return 1
    view = state.current
    worst_euchre = engine.LONE_EUCHRE_POINTS if view.rules.defend_alone else engine.EUCHRE_POINTS
    worst_hand = max(view.rules.lone_march_points, worst_euchre)
    if not options.whole_game:
        return worst_hand
    # The opponents can come within one point of the target, and then win the largest hand.
    most_opponent_points = engine.points_needed(view, 1 - team) - 1 + worst_hand
    if view.rules.makers_lose:
        # Under this rule, the team can also lose points of its own in every hand that is left.
        hands_left = engine.MAX_HANDS - state.hand_number
        return most_opponent_points + worst_euchre * hands_left
    return most_opponent_points
