"""Collecting trajectories: the decisions of the network's seats, under a stochastic policy.

All tables advance together. The co-players and the forced moves are played in compiled code, and
then the policy is asked once for all the tables that wait for a decision.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from euchre_agents.agent import Agent
from euchre_agents.candidates import MAX_LEGAL, allowed_actions
from euchre_agents.devices.tensors import (
    Records,
    StateTensor,
    ViewTensor,
    field,
    take_rows,
    to_states,
    to_tensor,
    to_view_records,
)
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.network.encoders.canonical import canonical_order, encode_by_relative_rank
from euchre_agents.network.kernels import filled_slots, list_actions
from euchre_agents.network.softmax import softmax
from euchre_agents.rollout.lineup import Lineup
from euchre_env._support.bits import bit, has, lowest, size, without_lowest
from euchre_env._support.jit import entry_point, inlined
from euchre_env.core import engine
from euchre_env.core.actions import ACTIONS, ALONE, CALL
from euchre_env.core.card_queries import lower_in_suit, strongest
from euchre_env.core.cards import CARDS
from euchre_env.core.record_arrays import StateArray, ViewArray, empty_views
from euchre_env.core.rng import uniform
from euchre_env.core.state import (
    MAX_MOVES,
    OVER,
    PLAY,
    SEATS,
    TEAMS,
    VIEW,
    Array,
    ViewRecord,
)
from euchre_env.view import Views
from euchre_training.learning.replay import join_rows, select_rows
from euchre_training.selfplay.starts import LEARNER

_SAMPLING_COUNTER = 5  # This gives a view's seed a random number that no agent draws from it.


class Trajectories(NamedTuple):
    """Decisions as rows of tensors. A trajectory is one team's decisions in one hand, in order.

    A move with one choice gets no row. With a built-in reward, neither does a move after the
    tricks taken have fixed the hand's points.
    The reward comes at the end of the hand, so it is 0 until a trajectory's last row.
    """

    views: ViewTensor  # [decisions, bytes]: what the seat knew, for `Learner.estimate`
    choices: Tensor  # int8 [decisions, 7]: the ids of the actions to choose from, and then -1
    chosen: Tensor  # int64 [decisions]: the column of `choices` that was taken
    # [decisions]: of that choice, under the policy that made it, `epsilon` included
    log_probabilities: Tensor
    rewards: Tensor  # [decisions]
    dones: Tensor  # bool [decisions]: whether this row is the last of its trajectory
    returns: Tensor  # [decisions]: the undiscounted sum of the rewards from this row on
    # int8 [decisions, 3, 24]: the other seats' cards, clockwise, for a critic. Each seat's are
    # encoded like `hand` in the `ranked` inputs.
    hidden_cards: Tensor
    probabilities: Tensor  # [decisions, 7]: the policy that made the choice, over `choices`
    hands: Tensor  # int64 [decisions]: the number of the hand in its round, from 0
    players: Tensor  # int64 [decisions]: the place in a dict `player` of the agent that chose

    @property
    def seats(self) -> Tensor:
        """The seats that decided, as `[decisions]`. Seats 0 and 2 are one team."""
        return field(Records(self.views, VIEW), "seat")

    @property
    def moves(self) -> Tensor:
        """The number of earlier moves in the hand, by any seat, as `[decisions]`."""
        return field(Records(self.views, VIEW), "moves")

    @property
    def actions(self) -> Tensor:
        """The ids of the actions that were taken, as `[decisions]`."""
        return self.choices.gather(1, self.chosen[:, None]).squeeze(1).long()

    @staticmethod
    def join(chunks: Sequence["Trajectories"]) -> "Trajectories":
        """Put the rows of several chunks end to end."""
        return join_rows(chunks)

    def select(self, rows: Tensor) -> "Trajectories":
        """Return some of the rows, such as a minibatch."""
        return select_rows(self, rows)

    def as_views(self) -> Views:
        """Return `views` as agents take them, with their `observations` and `history`."""
        return Views(to_view_records(self.views))

    def probabilities_of(self, agent: Agent) -> Tensor:
        """Return another agent's policy over the `choices`, as `[decisions, 7]`.

        The probability of a pruned action goes to the candidate that replaces it.
        """
        return torch.from_numpy(_policy_over_choices(agent, self.as_views(), self.choices.numpy()))


class Behaviour(NamedTuple):
    """The policy that collects. `SelfPlay.trajectories` describes the fields."""

    network: NetworkAgent
    temperature: float
    epsilon: float
    players: Sequence[Agent]  # If there are any, they play instead of the network.
    seating: Array  # [hands, SEATS]: each seat's place in `players`

    def probabilities(self, hands: Array, view_records: ViewArray, choices: Array) -> Array:
        """Return `[views, MAX_LEGAL]`, before `epsilon` is mixed in."""
        if not self.players:
            scores = self.network.estimate(view_records, choices).scores
            return _softmax(scores, choices, float(self.temperature))
        probabilities = np.empty(choices.shape, np.float32)
        places = self.seating[hands, view_records["seat"]]
        for place, player in enumerate(self.players):
            rows = np.flatnonzero(places == place)
            own_views = Views(view_records.take(rows))
            probabilities[rows] = _policy_over_choices(player, own_views, choices[rows])
        return probabilities


def play_trajectories(
    state_bytes: StateTensor,
    seats: Tensor,
    co_players: Lineup,
    behaviour: Behaviour,
    rewards_of: Callable[[StateTensor, Tensor], Tensor],
    stop_early: bool,
) -> Trajectories:
    """Finish the hands in place. `co_players` plays all seats but the network's."""
    states = to_states(state_bytes)
    players = seats.numpy()
    only_candidates = behaviour.network.architecture.candidates
    log = _Log.with_room(len(states) * MAX_MOVES)
    count = 0
    while (states["current"]["phase"] != OVER).any():
        co_players.play(states, players)
        end = _find_decisions(states, players, only_candidates, stop_early, count, *log)
        if end > count:
            new = _Log._make(column[count:end] for column in log)
            probabilities = behaviour.probabilities(new.hands, new.view_records, new.choices)
            _sample_and_step(states, probabilities, float(behaviour.epsilon), *new)
        count = end

    # A stable sort keeps each trajectory's decisions in the order of play.
    hands = log.hands[:count]
    deciding_seats = log.view_records["seat"][:count]
    trajectory_ids = TEAMS * hands + deciding_seats % TEAMS
    order = torch.from_numpy(np.argsort(trajectory_ids, kind="stable"))
    ids, lengths = map(torch.from_numpy, np.unique(trajectory_ids, return_counts=True))
    final_rewards = rewards_of(take_rows(state_bytes, ids // TEAMS), ids % TEAMS)
    returns = final_rewards.repeat_interleave(lengths)
    dones = torch.zeros(count, dtype=torch.bool)
    dones[lengths.cumsum(0) - 1] = True
    return Trajectories(
        views=take_rows(to_tensor(log.view_records), order),
        choices=torch.from_numpy(log.choices).index_select(0, order),
        chosen=torch.from_numpy(log.chosen)[order],
        log_probabilities=torch.from_numpy(log.log_probabilities)[order],
        rewards=returns * dones,
        dones=dones,
        returns=returns,
        hidden_cards=torch.from_numpy(log.hidden_cards).index_select(0, order),
        probabilities=torch.from_numpy(log.probabilities).index_select(0, order),
        hands=torch.from_numpy(hands)[order],
        players=torch.from_numpy(behaviour.seating[hands, deciding_seats])[order],
    )


class _Log(NamedTuple):
    """Preallocated columns of decisions, in the order of play."""

    hands: Array
    view_records: ViewArray
    choices: Array
    hidden_cards: Array
    chosen: Array
    log_probabilities: Array
    probabilities: Array

    @classmethod
    def with_room(cls, rows: int) -> "_Log":
        return cls(
            hands=np.empty(rows, np.int64),
            view_records=empty_views(rows),
            choices=np.empty((rows, MAX_LEGAL), np.int8),
            hidden_cards=np.zeros((rows, SEATS - 1, CARDS), np.int8),
            chosen=np.empty(rows, np.int64),
            log_probabilities=np.empty(rows, np.float32),
            probabilities=np.empty((rows, MAX_LEGAL), np.float32),
        )


@entry_point
def _find_decisions(
    states: StateArray,
    players: Array,
    only_candidates: bool,
    stop_early: bool,
    first_row: int,
    *columns: Array,
) -> int:
    """Make the network's forced moves, and log the decisions that wait. Returns the next row."""
    log = _Log(*columns)  # type: ignore[arg-type]
    row = first_row
    for hand, state in enumerate(states):
        view = state.current
        while view.phase != OVER and players[hand, view.turn] == LEARNER:
            # Stopping on what the hidden cards decide would bias the value learned for a view.
            if stop_early and view.phase == PLAY and engine.result_is_certain(view):
                engine.score_hand(view)
                break
            allowed = allowed_actions(view, only_candidates)
            if without_lowest(allowed):
                log.hands[row] = hand
                log.view_records[row] = view
                list_actions(row, log.view_records, only_candidates, log.choices)
                # A critic generalizes far better from the order of the `ranked` inputs.
                order = canonical_order(view)
                for other in range(SEATS - 1):
                    cards = int(np.int64(state.hands[(view.seat + 1 + other) % SEATS]))
                    encode_by_relative_rank(log.hidden_cards[row, other], order, cards)
                row += 1
                break
            engine.step(state, lowest(allowed))
    return row


@entry_point
def _softmax(scores: Array, choices: Array, temperature: float) -> Array:
    """Return `[views, MAX_LEGAL]` with zeros in the empty slots. A temperature of 0 is greedy."""
    probabilities = np.zeros(choices.shape, np.float32)
    for row in range(len(choices)):
        count = filled_slots(choices[row])
        softmax(scores[row, :count], temperature, probabilities[row])
    return probabilities


@entry_point
def _sample_and_step(
    states: StateArray, probabilities: Array, epsilon: float, *columns: Array
) -> None:
    """Sample each logged decision's action from its view's seed, log it, and take it."""
    log = _Log(*columns)  # type: ignore[arg-type]
    for row in range(len(log.hands)):
        count = filled_slots(log.choices[row])
        remaining = uniform(log.view_records[row].seed, _SAMPLING_COUNTER)
        log.chosen[row] = 0
        log.log_probabilities[row] = np.nan  # It stays so only if the policy has diverged.
        log.probabilities[row] = 0
        for slot in range(count):
            probability = (1 - epsilon) * probabilities[row, slot] + epsilon / count
            log.probabilities[row, slot] = probability
            if probability > 0 and remaining > 0:
                log.chosen[row] = slot
                log.log_probabilities[row] = np.log(probability)
                remaining -= probability
        action = int(np.int64(log.choices[row, log.chosen[row]]))
        engine.step(states[log.hands[row]], action)


def _policy_over_choices(agent: Agent, views: Views, choices: Array) -> Array:
    if not len(views):
        return np.zeros(choices.shape, np.float32)
    probabilities = np.ascontiguousarray(agent.probabilities(views), np.float32)
    return _move_to_choices(views.records, probabilities, choices)


@entry_point
def _move_to_choices(view_records: ViewArray, by_action: Array, choices: Array) -> Array:
    """Turn `[views, ACTIONS]` probabilities into `[views, MAX_LEGAL]`."""
    by_choice = np.zeros(choices.shape, np.float32)
    for row, view in enumerate(view_records):
        allowed = 0
        for slot in range(filled_slots(choices[row])):
            allowed |= bit(choices[row, slot])
        for action in range(ACTIONS):
            if by_action[row, action] > 0:
                choice = _nearest_choice(view, allowed, action)
                slot = size(allowed & (bit(choice) - 1))  # The choices stand in rising order.
                by_choice[row, slot] += by_action[row, action]
    return by_choice


@inlined
def _nearest_choice(view: ViewRecord, allowed: int, action: int) -> int:
    """Return `action` if it is allowed, and else the candidate that replaces it."""
    if has(allowed, action):
        return action
    if action >= ALONE:
        return action - ALONE + CALL  # A pruned lone call becomes the plain call of its suit.
    lower_cards = lower_in_suit(view.trump, action, allowed)
    # A card with no lower candidate was pruned for losing a needed trick, so the winning card
    # replaces it.
    return strongest(view.trump, lower_cards) if lower_cards else lowest(allowed)
