"""The compiled loops behind `LearnerTables`.

Their arrays have one row for each table, and `where` is a bool `[tables]` that selects tables.
`options` is an array of one OPTIONS record.
"""

import numpy as np

from euchre_agents.envs.pool_seating import PoolArrays, sample_players
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS, PASS
from euchre_env.core.record_arrays import StateArray, ViewArray
from euchre_env.core.rng import random_below, random_bits
from euchre_env.core.state import NONE, OVER, SEATS, VIEW, Array, Int64, State, record_dtype
from euchre_env.core.state_arrays import is_legal, start_game
from euchre_env.envs.episodes import (
    RUNNING,
    TERMINATED,
    TRUNCATED,
    absolute_action,
    finish_hand,
    forfeit_cost,
)
from euchre_env.observation import (
    OBSERVATION,
    RELATIVE_ACTIONS,
    anchor_suit,
    encode,
    encode_multi_hot,
)

# This counter picks a random number from a table's policy key. Decisions use none below zero.
_SEAT_COUNTER = -1


class EpisodeRecord:
    """The progress of the episode at one table."""

    seed: Int64
    game: Int64  # the number of the game within the seed, or NONE before the first
    steps: Int64  # taken by the learner
    learner_seat: int
    status: int  # RUNNING, TERMINATED or TRUNCATED
    pending_reward: int  # earned by the learner since its last step returned


EPISODE = record_dtype(EpisodeRecord)


@entry_point
def start_episodes(
    states: StateArray, episodes: Array, seats: Array, where: Array, seat: int, *pool_arrays: Array
) -> None:
    """Deal each selected table's next game, and fill its `seats` from the pools.

    The learner sits in `seat`, or in a random seat for NONE.
    """
    pools = PoolArrays(*pool_arrays)  # A named tuple would be slow to pass from Python.
    for table, episode in enumerate(episodes):
        if where[table]:
            episode.game += 1
            episode.steps = 0
            episode.status = RUNNING
            episode.pending_reward = 0
            start_game(states[table], episode.seed, episode.game)
            key = states[table].policy_key
            random_seat = random_below(random_bits(key, _SEAT_COUNTER), SEATS)
            episode.learner_seat = random_seat if seat == NONE else seat
            sample_players(pools, key, episode.learner_seat, seats[table])


@entry_point
def take_actions(
    states: StateArray, episodes: Array, options: Array, actions: Array, where: Array
) -> int:
    """Take the learner's actions and return NONE. An illegal action forfeits its episode.

    If an id is out of range, take no action at all and return that id's table.
    """
    for table, action in enumerate(actions):
        if where[table] and not 0 <= action < ACTIONS:
            return table
    for table, episode in enumerate(episodes):
        if where[table] and episode.status == RUNNING:
            state = states[table]
            action = absolute_action(state, options[0], actions[table])
            if is_legal(state, action):
                engine.step(state, action)
            else:
                team = engine.team_of(episode.learner_seat)
                episode.pending_reward -= forfeit_cost(state, options[0], team)
                episode.status = TERMINATED
    return NONE


@entry_point
def finish_hands(states: StateArray, episodes: Array, options: Array) -> bool:
    """Credit the learner for each hand that is over, and tell whether any table dealt again."""
    dealt = False
    for table, episode in enumerate(episodes):
        if episode.status == RUNNING and states[table].current.phase == OVER:
            reward, episode.status = finish_hand(states[table], options[0])
            episode.pending_reward += -reward if engine.team_of(episode.learner_seat) else reward
            dealt |= episode.status == RUNNING
    return dealt


@entry_point
def collect_step(episodes: Array, where: Array, max_steps: int) -> tuple[Array, Array]:
    """Count a step and pay out the pending rewards.

    Returns rewards `[tables]`, and bool `[2, tables]` whose rows are terminated and truncated.
    """
    rewards = np.zeros(len(episodes))
    endings = np.zeros((2, len(episodes)), np.bool_)
    for table, episode in enumerate(episodes):
        if where[table]:
            rewards[table] = episode.pending_reward
            episode.pending_reward = 0
            episode.steps += 1
            endings[0, table] = episode.status == TERMINATED
            endings[1, table] = episode.status == TRUNCATED or episode.steps >= max_steps
    return rewards, endings


@entry_point
def write_observations(
    states: StateArray, episodes: Array, options: Array, where: Array, vectors: Array, masks: Array
) -> None:
    """Encode the learner's observations and action masks into int8 arrays of zeros."""
    record: ViewArray = np.empty(1, VIEW)  # type: ignore[assignment]
    observations = vectors.reshape(-1).view(OBSERVATION)
    for table, episode in enumerate(episodes):
        if not where[table]:
            continue
        record[0] = states[table].current
        engine.fill_private_fields(states[table], episode.learner_seat, record[0])
        record[0].legal = _offered_actions(states[table], episode)
        encode(record[0], options[0].relative_suits, observations[table], masks[table])


@entry_point
def action_masks(states: StateArray, episodes: Array, options: Array) -> Array:
    """Return the learner's action masks as bool `[tables, ACTIONS]`."""
    masks = np.zeros((len(episodes), ACTIONS), np.bool_)
    for table, episode in enumerate(episodes):
        anchor = anchor_suit(states[table].current, options[0].relative_suits)
        offered = _offered_actions(states[table], episode)
        encode_multi_hot(masks[table], offered, RELATIVE_ACTIONS[anchor])
    return masks


@inlined
def _offered_actions(state: State, episode: EpisodeRecord) -> int:
    """Offer `pass` once the episode is over, since a policy cannot sample from an empty mask."""
    return state.current.legal if episode.status == RUNNING else 1 << PASS
