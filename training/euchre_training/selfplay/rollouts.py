"""Self-play that answers "what if?": rival actions are rolled out from the very same deal.

The cards' luck is common to an action and its rivals, so it cancels in their difference.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from euchre_agents.agent import Agent
from euchre_agents.devices.tensors import Records, field, launch, take_rows, to_array, to_tensor
from euchre_agents.network.models import Model
from euchre_agents.network.torch_agent import TorchAgent, are_bids, snapshot_agent
from euchre_agents.rollout.device_lineup import DeviceLineup, current_views, step
from euchre_agents.rollout.lineup import Lineup
from euchre_env.core.state import MAX_MOVES, NONE, SEATS, STATE, TEAMS, VIEW, Array
from euchre_training.config import TrainConfig
from euchre_training.learning.replay import Samples
from euchre_training.selfplay.decisions import TRIED, add_rivals, find_decisions, replay_to, weigh
from euchre_training.selfplay.rewards import BUILT_IN_REWARDS, Outcome, RewardFunction
from euchre_training.selfplay.starts import LEARNER, MIX, TEACHER, mix_record, start_hand

HABITS = ("call_rate", "round_two_call_rate", "alone_rate")  # what a collapsing policy loses first


class CoPlayers(NamedTuple):
    """Those who play beside the network, or in its place."""

    teacher: Agent
    guests: Sequence[Agent]
    guest_shares: Array  # as a running sum


class Experience(NamedTuple):
    """What some hands of self-play gave."""

    cards: Samples
    bids: Samples
    habits: Tensor  # for each of HABITS, the hands that show it


class SelfPlay:
    """One snapshot of the network, in company. If `taught`, the teacher plays in its place."""

    def __init__(
        self,
        config: TrainConfig,
        model: Model,
        company: CoPlayers,
        reward: RewardFunction,
        taught: bool,
    ) -> None:
        self.config, self.taught, self.device = config, taught, next(model.parameters()).device
        self.reward = reward
        on_host = self.device.type == "cpu"
        agent = snapshot_agent(model, fast=True) if on_host else TorchAgent(model, fast=True)
        self.lineup = (Lineup if on_host else DeviceLineup)(
            [agent, company.teacher, *company.guests]
        )
        self._guest_shares = torch.tensor(company.guest_shares, device=self.device)
        self._stop_early = config.reward in BUILT_IN_REWARDS  # another reward may count tricks
        self._mix = Records(to_tensor(mix_record(config)).to(self.device), MIX)
        self._tie_share = config.tie_share if model.ranks and config.ranking else 1.0

    def play(self, seed: int, hands: slice) -> Experience:
        """Play the numbered `hands` of `seed`."""
        # Each thread has a current card of its own.
        with torch.cuda.device_of(self._mix.rows):  # type: ignore[no-untyped-call]
            return self._play(seed, hands)

    def _play(self, seed: int, hands: slice) -> Experience:
        dealt, seats = self._deal(seed, hands)
        players = seats.masked_fill(seats == LEARNER, TEACHER) if self.taught else seats
        finished = dealt.clone()
        self._play_out(finished, players)
        hand, positions, actions = self._decisions(dealt, finished, seats)
        views = current_views(positions).contiguous()
        teams = field(Records(views, VIEW), "seat") % TEAMS

        # The action that was taken has been played out already. Each rival gets a table.
        returns = torch.zeros(actions.shape, device=self.device)
        returns[:, 0] = self.reward(Outcome.of(take_rows(finished, hand), teams))
        decision, rival = (actions[:, 1:] != NONE).nonzero(as_tuple=True)
        rollouts = take_rows(positions, decision)
        step(rollouts, actions[decision, 1 + rival])
        self._play_out(rollouts, players[hand[decision]], self._stop_early)
        returns[decision, 1 + rival] = self.reward(Outcome.of(rollouts, teams[decision]))

        weights = returns.new_empty(len(views))
        launch(weigh, len(views), Records(views, VIEW), actions, returns, self._tie_share, weights)
        samples, bids = Samples(views, actions, returns, weights), are_bids(views)
        cards = ~bids & (weights > 0)
        return Experience(samples.where(cards), samples.where(bids), _habits(finished))

    def _deal(self, seed: int, hands: slice) -> tuple[Tensor, Tensor]:
        count = hands.stop - hands.start
        states = torch.zeros((count, STATE.itemsize), dtype=torch.int8, device=self.device)
        seats = states.new_empty((count, SEATS), dtype=torch.int16)
        mix = self._mix, self._guest_shares
        launch(start_hand, count, Records(states, STATE), seats, *mix, seed, hands.start)
        return states, seats

    def _play_out(self, states: Tensor, seats: Tensor, stop_early: bool = False) -> None:
        if isinstance(self.lineup, DeviceLineup):
            self.lineup.play(states, seats, stop_early)
        else:
            self.lineup.play(to_array(Records(states, STATE)), seats.numpy(), stop_early)

    def _decisions(self, dealt: Tensor, finished: Tensor, seats: Tensor) -> tuple[Tensor, ...]:
        """The learner's: each one's hand, its table, and `[decisions, TRIED]` actions."""
        config, ends = self.config, Records(finished, STATE)
        found = dealt.new_zeros((len(dealt), MAX_MOVES))
        launch(
            find_decisions, len(dealt), Records(dealt.clone(), STATE), ends, seats,
            config.candidates, self._stop_early, config.bid_share, found,
        )  # fmt: skip
        hand, move = found.nonzero().T.contiguous()
        positions, actions = take_rows(dealt, hand), dealt.new_full((len(hand), TRIED), NONE)
        launch(replay_to, len(hand), Records(positions, STATE), ends, hand, move, actions)
        launch(add_rivals, len(hand), Records(positions, STATE), config.candidates, actions)
        return hand, positions, actions


def _habits(states: Tensor) -> Tensor:
    called, second_round, alone = (
        field(Records(states, STATE), "current", name) != plain
        for name, plain in (("maker", NONE), ("bid_round", 1), ("sitting_out", 0))
    )
    return torch.stack([called, called & second_round, alone]).sum(1)
