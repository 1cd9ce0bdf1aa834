"""Self-play with Monte Carlo rollouts of alternative actions, under common random numbers.

Each alternative is played out from the same deal as the action that was taken, with the same random
bits. Most of the luck then cancels in the difference of their returns. This is the "vine" sampling
of TRPO (Schulman et al., 2015).
"""

from typing import NamedTuple

import torch
from torch import Tensor

from euchre_agents.devices.tensors import Records, field, launch, take_rows, to_array, to_tensor
from euchre_agents.network.models import Model
from euchre_agents.network.torch_agent import TorchAgent, are_bids, snapshot_agent
from euchre_agents.rollout.device_lineup import DeviceLineup, current_views, step
from euchre_agents.rollout.lineup import Lineup
from euchre_env.core.state import MAX_MOVES, NONE, SEATS, STATE, TEAMS, VIEW
from euchre_training.config import TrainConfig
from euchre_training.learning.replay import Samples
from euchre_training.runs.co_players import CoPlayers
from euchre_training.selfplay.decisions import (
    ACTION_SLOTS,
    add_alternative_actions,
    replay_to_decision,
    select_decisions,
    subsample_ties,
)
from euchre_training.selfplay.rewards import BUILT_IN_REWARDS, Outcome, RewardFunction
from euchre_training.selfplay.starts import (
    LEARNER,
    START_DISTRIBUTION,
    TEACHER,
    start_distribution,
    start_hand,
)

# These are reported because a policy that collapses first shows it by ceasing to bid.
BIDDING_RATES = ("call_rate", "round_two_call_rate", "alone_rate")


class Experience(NamedTuple):
    """What a batch of self-play hands yields."""

    cards: Samples
    bids: Samples
    bidding_counts: Tensor  # For each of BIDDING_RATES, this counts the hands with such a bid.


class _Decisions(NamedTuple):
    """The decisions that are to be rolled out."""

    hands: Tensor  # [decisions] of indices into the batch of hands
    positions: Tensor  # [decisions, STATE.itemsize], the tables just before the move
    actions: Tensor  # [decisions, ACTION_SLOTS], as in `Samples`


class SelfPlay:
    """Plays hands with a frozen copy of `model`. In the `warm_start`, the teacher plays for it.

    Tables are STATE records, held as rows of bytes in tensors on the model's device.
    """

    def __init__(
        self,
        config: TrainConfig,
        model: Model,
        co_players: CoPlayers,
        reward: RewardFunction,
        warm_start: bool,
    ) -> None:
        self.config = config
        self.reward = reward
        self.warm_start = warm_start
        self.device = next(model.parameters()).device
        self.lineup: Lineup
        if self.device.type == "cpu":
            self.lineup = Lineup([snapshot_agent(model, fast=True), *co_players.agents])
        else:
            self.lineup = DeviceLineup([TorchAgent(model, fast=True), *co_players.agents])

        self._pool_probabilities = torch.tensor(
            co_players.cumulative_probabilities, device=self.device
        )
        distribution = to_tensor(start_distribution(config)).to(self.device)
        self._start_distribution = Records(distribution, START_DISTRIBUTION)
        # Early termination gets a hand's points right, but a user's reward may count its tricks.
        self._stop_early = config.reward in BUILT_IN_REWARDS
        # Squared error does learn from ties, so without the ranking loss all are kept.
        self._tie_fraction = config.tie_share if model.has_scores and config.ranking else 1.0

    def play(self, seed: int, hands: slice) -> Experience:
        """Play the hands of `seed` with these numbers, and roll out the learner's alternatives."""
        # CUDA's current device is set for each thread, and this may run on a new one.
        with torch.cuda.device_of(self._pool_probabilities):  # type: ignore[no-untyped-call]
            return self._play(seed, hands)

    def _play(self, seed: int, hands: slice) -> Experience:
        dealt, seats = self._deal(seed, hands)
        players = seats.masked_fill(seats == LEARNER, TEACHER) if self.warm_start else seats
        finished = dealt.clone()
        self._play_out(finished, players)

        decisions = self._select_decisions(dealt, finished, seats)
        views = current_views(decisions.positions).contiguous()
        returns = self._returns(decisions, views, finished, players)

        importance_weights = returns.new_empty(len(views))
        launch(
            subsample_ties,
            len(views),
            Records(views, VIEW),
            decisions.actions,
            returns,
            self._tie_fraction,
            importance_weights,
        )
        samples = Samples(views, decisions.actions, returns, importance_weights)
        is_bid = are_bids(views)
        is_kept_card = ~is_bid & (importance_weights > 0)
        return Experience(samples.where(is_kept_card), samples.where(is_bid), _count_bids(finished))

    def _deal(self, seed: int, hands: slice) -> tuple[Tensor, Tensor]:
        """Return new tables, and `[hands, SEATS]` of their players' places in the lineup."""
        count = hands.stop - hands.start
        states = torch.zeros((count, STATE.itemsize), dtype=torch.int8, device=self.device)
        seats = states.new_empty((count, SEATS), dtype=torch.int16)
        launch(
            start_hand,
            count,
            Records(states, STATE),
            seats,
            self._start_distribution,
            self._pool_probabilities,
            seed,
            hands.start,
        )
        return states, seats

    def _play_out(self, states: Tensor, players: Tensor, stop_early: bool = False) -> None:
        if isinstance(self.lineup, DeviceLineup):
            self.lineup.play(states, players, stop_early)
        else:
            self.lineup.play(to_array(Records(states, STATE)), players.numpy(), stop_early)

    def _select_decisions(self, dealt: Tensor, finished: Tensor, seats: Tensor) -> _Decisions:
        """Choose among the decisions of the learner's seats, and rebuild the table at each."""
        only_candidates = self.config.candidates
        finished_records = Records(finished, STATE)
        selected = dealt.new_zeros((len(dealt), MAX_MOVES))
        launch(
            select_decisions,
            len(dealt),
            Records(dealt.clone(), STATE),
            finished_records,
            seats,
            only_candidates,
            self._stop_early,
            self.config.bid_share,
            selected,
        )
        hands, moves = selected.nonzero().T.contiguous()

        count = len(hands)
        positions = Records(take_rows(dealt, hands), STATE)
        actions = dealt.new_full((count, ACTION_SLOTS), NONE)
        launch(replay_to_decision, count, positions, finished_records, hands, moves, actions)
        launch(add_alternative_actions, count, positions, only_candidates, actions)
        return _Decisions(hands, positions.rows, actions)

    def _returns(
        self, decisions: _Decisions, views: Tensor, finished: Tensor, players: Tensor
    ) -> Tensor:
        """Return `[decisions, ACTION_SLOTS]` of the deciding team's reward after each action."""
        teams = field(Records(views, VIEW), "seat") % TEAMS
        returns = torch.zeros(decisions.actions.shape, device=self.device)

        # The hand itself was the rollout of the action that was taken.
        returns[:, 0] = self.reward(Outcome.of(take_rows(finished, decisions.hands), teams))

        # Each alternative gets a copy of its decision's table.
        rows, alternatives = (decisions.actions[:, 1:] != NONE).nonzero(as_tuple=True)
        slots = 1 + alternatives
        rollouts = take_rows(decisions.positions, rows)
        step(rollouts, decisions.actions[rows, slots])
        self._play_out(rollouts, players[decisions.hands[rows]], self._stop_early)
        returns[rows, slots] = self.reward(Outcome.of(rollouts, teams[rows]))
        return returns


def _count_bids(finished: Tensor) -> Tensor:
    """Count the hands that show each of BIDDING_RATES."""
    records = Records(finished, STATE)
    called = field(records, "current", "maker") != NONE
    in_round_two = field(records, "current", "bid_round") != 1
    alone = field(records, "current", "sitting_out") != 0
    return torch.stack([called, called & in_round_two, alone]).sum(1)
