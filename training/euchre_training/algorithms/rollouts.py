"""Approximate policy iteration by Monte Carlo rollouts, which is the default algorithm.

Each alternative action is played out from the same deal as the action that was taken, with the same
random bits, so most of the luck cancels in the difference of their returns. That is TRPO's "vine"
sampling (Schulman et al., 2015). The network is then fitted to prefer the better actions, as in
rollout classification policy iteration (Lagoudakis and Parr, 2003). The whole method is in
docs/methods/learning.md. The algorithm comes first here, then its losses, and then its kernels.
"""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, Any, NamedTuple

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import softplus

from euchre_agents.candidates import allowed_actions, is_bidding
from euchre_agents.devices.tensors import (
    Records,
    StateTensor,
    ViewTensor,
    field,
    launch,
    mixed_precision,
    take_rows,
)
from euchre_agents.network.models import ModelOutputs
from euchre_agents.network.torch_agent import are_bids
from euchre_agents.rollout.device_lineup import current_views, step
from euchre_env._support.bits import nth, size, without_lowest
from euchre_env._support.jit import jitable
from euchre_env.core import engine
from euchre_env.core.record_arrays import StateArray, ViewArray
from euchre_env.core.rng import random_below, random_bits, uniform
from euchre_env.core.state import MAX_MOVES, NONE, PLAY, STATE, TEAMS, VIEW, Array
from euchre_training.algorithm import Algorithm
from euchre_training.config import AUTO, Count, NonNegative, OrAuto, Positive, TrainConfig
from euchre_training.learning.learner import Learner
from euchre_training.learning.replay import ReplayBuffer, join_rows, select_rows
from euchre_training.selfplay.self_play import SelfPlay
from euchre_training.selfplay.starts import LEARNER, TEACHER

ACTION_SLOTS = 4  # A decision has the action that was taken, and up to three alternatives.

# A pruned action, which is legal but no candidate, is tried now and then. The network never plays
# one, but it should be able to say what one costs.
_PRUNED_ACTION_PROBABILITY = 0.05

# These counters give one decision its independent random numbers, from the seed in its view.
_KEEP_DECISION, _FIRST_ALTERNATIVE, _TRY_PRUNED, _WHICH_PRUNED, _KEEP_TIE = range(5)

_MEMORY = {"cpu": 200_000, "cuda": 6_000_000}
_CARDS_PER_BID = 4  # This ratio holds for the sizes of the buffers and of the batches.
_POINTS_WEIGHT = 0.1  # A card's points are only reported. Its score chooses the action.
_SOFTPLUS_WEIGHT = 0.2  # The softplus keeps a gradient where the sigmoid has saturated.


class Samples(NamedTuple):
    """Decisions, each with the actions that were rolled out there and their returns.

    Attributes:
        views: int8 `[decisions, VIEW.itemsize]`, the bytes of what the deciding seat saw.
        actions: int8 `[decisions, slots]`. Slot 0 has the action that was taken, and the others
            have its alternatives or NONE.
        returns: float32 `[decisions, slots]`, the reward of the seat's team after each action.
        importance_weights: float32 `[decisions]`, which undo the subsampling of ties.
    """

    views: ViewTensor
    actions: Tensor
    returns: Tensor
    importance_weights: Tensor


class Experience(NamedTuple):
    """What a chunk of hands yields."""

    cards: Samples
    bids: Samples
    warm_start: bool


class _Decisions(NamedTuple):
    """The decisions that are to be rolled out."""

    hands: Tensor  # [decisions] of indices into the chunk of hands
    positions: StateTensor  # the tables just before the move
    actions: Tensor  # [decisions, ACTION_SLOTS], as in `Samples`


class Rollouts(Algorithm):
    @dataclass
    class Settings:
        bid_share: Annotated[float, Field(gt=0, le=1)] = 0.5
        """The fraction of bids whose alternatives are rolled out. Each costs a hand of play."""
        tie_share: Annotated[float, Field(gt=0, le=1)] = 0.1
        """The fraction that is kept of the card decisions whose actions all have one return."""
        ranking: bool = True
        """Whether the scores of cards are trained by the ranking loss or by squared error."""
        reuse: Positive = 1.5
        """The replay ratio: the mean number of times that a card decision is trained on."""
        memory: OrAuto[Count] = AUTO
        """The replay buffer size, in card decisions. That of the bids is a quarter of it."""
        value_weight: NonNegative = 0.05
        """The coefficient of the value loss."""

    runs_on_cuda = True
    collects_with_ema = True
    trains_points = True
    chunk_hands = 256  # Its rollouts make a hand many times as costly as one that is only played.

    def __init__(self, learner: Learner, settings: Settings) -> None:
        super().__init__(learner, settings)
        self.card_buffer = ReplayBuffer[Samples](settings.memory)
        self.bid_buffer = ReplayBuffer[Samples](math.ceil(settings.memory / _CARDS_PER_BID))
        self._ranking = settings.ranking and learner.network.has_scores

    @classmethod
    def defaults(cls, config: TrainConfig) -> dict[str, Any]:
        return {"memory": _MEMORY[config.device]}

    def collect(self, self_play: SelfPlay) -> Experience:
        dealt, seats = self_play.deal()
        players = seats.masked_fill(seats == LEARNER, TEACHER) if self_play.teacher else seats
        finished = dealt.clone()
        self_play.play_out(finished, players)

        decisions = self._select_decisions(self_play, dealt, finished, seats)
        view_bytes = current_views(decisions.positions).contiguous()
        returns = _returns(self_play, decisions, finished, players)

        # Squared error does learn from ties, so without the ranking loss all are kept.
        tie_fraction = self.settings.tie_share if self._ranking else 1.0
        weights = returns.new_empty(len(view_bytes))
        records = Records(view_bytes, VIEW)
        launch(
            subsample_ties,
            len(view_bytes),
            records,
            decisions.actions,
            returns,
            tie_fraction,
            weights,
        )

        samples = Samples(view_bytes, decisions.actions, returns, weights)
        is_bid = are_bids(view_bytes)
        cards = select_rows(samples, (~is_bid & (weights > 0)).nonzero().squeeze(1))
        bids = select_rows(samples, is_bid.nonzero().squeeze(1))
        self_play.record_hands(finished, decisions=len(cards.views))
        return Experience(cards, bids, warm_start=self_play.teacher is not None)

    def learn(self, chunks: list[Experience]) -> None:
        learner = self.learner
        self.card_buffer.add(join_rows([chunk.cards for chunk in chunks]))
        self.bid_buffer.add(join_rows([chunk.bids for chunk in chunks]))

        # The ranks average their gradients, so all must take the same number of steps.
        if not all(learner.gather(len(self.card_buffer) > 0 and len(self.bid_buffer) > 0)):
            return
        new_cards = fmean(learner.gather(sum(len(chunk.cards.views) for chunk in chunks)))
        replay_ratio = self.settings.reuse
        if chunks[0].warm_start:
            # The teacher's hands are cheap, so fresh ones are better than replayed ones.
            replay_ratio = min(replay_ratio, 1)
        batch_size = learner.config.batch_size
        for _ in range(max(1, round(new_cards * replay_ratio / batch_size))):
            cards = self.card_buffer.sample(batch_size, learner.generator)
            bids = self.bid_buffer.sample(math.ceil(batch_size / _CARDS_PER_BID), learner.generator)
            self._step(cards, bids)

    def _select_decisions(
        self, self_play: SelfPlay, dealt: StateTensor, finished: StateTensor, seats: Tensor
    ) -> _Decisions:
        """Choose among the decisions of the learner's seats, and rebuild the table at each."""
        only_candidates = self_play.policy.architecture.candidates
        finished_records = Records(finished, STATE)
        selected = dealt.new_zeros((len(dealt), MAX_MOVES))
        launch(
            select_decisions,
            len(dealt),
            Records(dealt.clone(), STATE),
            finished_records,
            seats,
            only_candidates,
            self_play.may_stop_early,
            self.settings.bid_share,
            selected,
        )
        hands, moves = selected.nonzero().T.contiguous()

        count = len(hands)
        positions = take_rows(dealt, hands)
        records = Records(positions, STATE)
        actions = dealt.new_full((count, ACTION_SLOTS), NONE)
        launch(replay_to_decision, count, records, finished_records, hands, moves, actions)
        launch(add_alternative_actions, count, records, only_candidates, actions)
        return _Decisions(hands, positions, actions)

    def _step(self, cards: Samples, bids: Samples) -> None:
        network = self.learner.network
        with mixed_precision(cards.views.device):
            card_estimates = network(cards.views, cards.actions, bidding=False)
            bid_estimates = network(bids.views, bids.actions, bidding=True)
        action_loss = ranking_loss if self._ranking else score_regression_loss
        losses = {
            "action_loss": action_loss(card_estimates, cards),
            "bid_loss": points_loss(bid_estimates, bids),
            "points_loss": points_loss(card_estimates, cards),
            "value_loss": value_loss(card_estimates, cards) + value_loss(bid_estimates, bids),
        }
        loss = losses["action_loss"] + losses["bid_loss"]
        # Where a card's score is its points, the action loss has already fitted them.
        if network.has_scores:
            loss = loss + _POINTS_WEIGHT * losses["points_loss"]
        self.learner.step(loss + self.settings.value_weight * losses["value_loss"], **losses)


def _returns(
    self_play: SelfPlay, decisions: _Decisions, finished: StateTensor, players: Tensor
) -> Tensor:
    """Return `[decisions, ACTION_SLOTS]` of the deciding team's reward after each action."""
    teams = field(Records(decisions.positions, STATE), "current", "seat") % TEAMS
    returns = torch.zeros(decisions.actions.shape, device=finished.device)

    # The hand itself was the rollout of the action that was taken.
    returns[:, 0] = self_play.rewards(take_rows(finished, decisions.hands), teams)

    # Each alternative gets a copy of its decision's table.
    rows, alternatives = (decisions.actions[:, 1:] != NONE).nonzero(as_tuple=True)
    slots = 1 + alternatives
    rollouts = take_rows(decisions.positions, rows)
    step(rollouts, decisions.actions[rows, slots])
    self_play.play_out(rollouts, players[decisions.hands[rows]], self_play.may_stop_early)
    returns[rows, slots] = self_play.rewards(rollouts, teams[rows])
    return returns


# Each loss takes estimates and samples of the same `[decisions, slots]` actions.


def ranking_loss(estimates: ModelOutputs, batch: Samples) -> Tensor:
    """A cost-sensitive pairwise ranking loss: the smoothed return lost by misordered scores.

    Squared error hardly notices a card that is never better and seldom worse, as its mean return
    is nearly the same. Here every sample in which the two differ pushes their scores apart.
    Importance weights are not needed, because the subsampled ties have no loss.
    """
    tried = batch.actions != NONE
    # In these [decisions, slots, slots] tensors, entry i, j is about preferring action j to i.
    regret = (batch.returns[:, :, None] - batch.returns[:, None]).clamp_(min=0)
    regret *= tried[:, :, None] & tried[:, None]
    regret /= tried.sum(1)[:, None, None]
    preference = estimates.scores[:, None] - estimates.scores[:, :, None]
    smooth_step = preference.sigmoid() + _SOFTPLUS_WEIGHT * softplus(preference)
    return (regret * smooth_step).sum() / len(regret)


def points_loss(estimates: ModelOutputs, batch: Samples) -> Tensor:
    """The squared error of the estimated points, once each decision's mean error is removed.

    Only the differences between actions count, so the luck of the deal is not fitted.
    """
    tried = batch.actions != NONE
    errors = (estimates.points - batch.returns) * tried
    mean_error = errors.sum(1, keepdim=True) / tried.sum(1, keepdim=True)
    centred_errors = (errors - mean_error) * tried
    return _weighted_mean(centred_errors.square().sum(1), batch)


def score_regression_loss(estimates: ModelOutputs, batch: Samples) -> Tensor:
    """`points_loss` applied to the scores. It replaces `ranking_loss` when that is off."""
    return points_loss(estimates._replace(points=estimates.scores), batch)


def value_loss(estimates: ModelOutputs, batch: Samples) -> Tensor:
    """The squared error of the position's value, against the return of the action taken."""
    errors = estimates.values - batch.returns[:, 0]
    return _weighted_mean(errors.square(), batch)


def _weighted_mean(losses: Tensor, batch: Samples) -> Tensor:
    return torch.dot(losses, batch.importance_weights) / batch.importance_weights.sum()


# Each kernel handles one `row`, on the CPU or as a CUDA thread, and writes into its last argument.


@jitable
def select_decisions(
    row: int,
    dealt: StateArray,
    finished: StateArray,
    seats: Array,
    only_candidates: bool,
    stop_early: bool,
    bid_fraction: float,
    selected: Array,
) -> None:
    """Mark in `selected`, `[hands, MAX_MOVES]`, the moves at which the learner had a choice.

    Of the bids, only a random `bid_fraction` is marked. With `stop_early`, no card is marked once
    the hand's result is certain. The hand is replayed on its `dealt` table, which is modified.
    """
    view = dealt[row].current
    for move in range(finished[row].current.moves):
        if stop_early and view.phase == PLAY and engine.result_is_certain(view):
            return
        if seats[row, view.turn] == LEARNER:
            has_choice = without_lowest(allowed_actions(view, only_candidates)) != 0
            probability = bid_fraction if is_bidding(view) else 1.0
            selected[row, move] = has_choice and uniform(view.seed, _KEEP_DECISION) < probability
        engine.step(dealt[row], engine.action_at(finished[row], move))


@jitable
def replay_to_decision(
    row: int,
    positions: StateArray,
    finished: StateArray,
    hands: Array,
    moves: Array,
    actions: Array,
) -> None:
    """Bring the freshly dealt `positions[row]` to move `moves[row]` of finished hand `hands[row]`.

    The action that was taken there goes into slot 0 of `actions`, `[decisions, ACTION_SLOTS]`.
    """
    hand = finished[hands[row]]
    for move in range(moves[row]):
        engine.step(positions[row], engine.action_at(hand, move))
    actions[row, 0] = engine.action_at(hand, moves[row])


@jitable
def add_alternative_actions(
    row: int, positions: StateArray, only_candidates: bool, actions: Array
) -> None:
    """Fill the free slots of `actions` with the other allowed actions, as far as they fit.

    They are taken in cyclic order from a random one, so each has a chance when not all fit.
    """
    view = positions[row].current
    allowed = allowed_actions(view, only_candidates)
    count = size(allowed)
    first = random_below(random_bits(view.seed, _FIRST_ALTERNATIVE), count)
    slot = 1
    for offset in range(count):
        action = nth(allowed, (first + offset) % count)
        if slot < ACTION_SLOTS and action != actions[row, 0]:
            actions[row, slot] = action
            slot += 1

    pruned = view.legal & ~allowed
    has_room = slot < ACTION_SLOTS
    if pruned and has_room and uniform(view.seed, _TRY_PRUNED) < _PRUNED_ACTION_PROBABILITY:
        index = random_below(random_bits(view.seed, _WHICH_PRUNED), size(pruned))
        actions[row, slot] = nth(pruned, index)


@jitable
def subsample_ties(
    row: int,
    view_records: ViewArray,
    actions: Array,
    returns: Array,
    tie_fraction: float,
    importance_weights: Array,
) -> None:
    """Give a decision its importance weight, which is 0 if it is to be dropped.

    At most card decisions all actions have the same return, which teaches no ranking. Such a tie is
    kept with probability `tie_fraction`, and then weighs the inverse of that. Bids are all kept.
    """
    is_tie = not is_bidding(view_records[row])
    for slot in range(1, ACTION_SLOTS):
        is_tie &= actions[row, slot] == NONE or returns[row, slot] == returns[row, 0]
    if not is_tie:
        importance_weights[row] = 1.0
    elif uniform(view_records[row].seed, _KEEP_TIE) < tie_fraction:
        importance_weights[row] = 1 / tie_fraction
    else:
        importance_weights[row] = 0.0
