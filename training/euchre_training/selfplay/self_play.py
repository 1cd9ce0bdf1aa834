"""The hands that an algorithm plays in a round, with a frozen copy of its network."""

import copy
from collections.abc import Mapping
from typing import Self, cast

import numpy as np
import torch
from torch import Tensor

from euchre_agents.agent import Agent
from euchre_agents.devices.tensors import (
    Records,
    StateTensor,
    field,
    launch,
    to_states,
    to_tensor,
)
from euchre_agents.network.agent import NetworkAgent
from euchre_agents.network.models import Model
from euchre_agents.network.torch_agent import TorchAgent, snapshot_agent
from euchre_agents.pool import pool_members
from euchre_agents.rollout.device_lineup import DeviceLineup
from euchre_agents.rollout.lineup import Lineup
from euchre_env.core.state import NONE, SEATS, STATE, Array
from euchre_env.errors import EuchreError
from euchre_training.config import TrainConfig
from euchre_training.runs.co_players import CoPlayers
from euchre_training.selfplay.rewards import BUILT_IN_REWARDS, Outcome, RewardFunction
from euchre_training.selfplay.starts import START_DISTRIBUTION, start_distribution, start_hand
from euchre_training.selfplay.trajectories import Behaviour, Trajectories, play_trajectories

# These are reported because a policy that collapses first shows it by ceasing to bid.
BIDDING_RATES = ("call_rate", "round_two_call_rate", "alone_rate")


class SelfPlay:
    """A chunk of hands for `Algorithm.collect` to play, with the run's co-players seated.

    `policy` is a frozen copy of the network, as an agent, and `networks` has one by name for each
    `Learner.add_network`. `teacher` is the agent `init` during the warm start, and None after it.
    Most algorithms need only those and `trajectories`. The other methods serve one that branches
    the game. A table is a hand's full state, as a row of bytes.

    The frozen copies are from the start of the round, so `collect` may read them. They are greedy,
    and their `at_temperature(T)` samples. If an algorithm never uses `teacher`, the warm start has
    no effect. A second call of `trajectories` on the same chunk replays the same deals.
    """

    def __init__(
        self,
        config: TrainConfig,
        model: Model,
        co_players: CoPlayers,
        reward: RewardFunction,
        seed: int,
        warm_start: bool,
        added_networks: Mapping[str, Model] = {},
    ) -> None:
        self.device = next(model.parameters()).device
        self.teacher = co_players.teacher if warm_start else None
        self.policy = self._frozen(model)
        self.networks = {name: self._frozen(added) for name, added in added_networks.items()}
        if self.device.type == "cpu":
            self._lineup = Lineup([self.policy, *co_players.agents])
        else:
            self._lineup = DeviceLineup([self.policy, *co_players.agents])
        self._co_player_lineup = Lineup([None, *co_players.agents])
        # Early termination gets a hand's points right, but a user's reward may count its tricks.
        self.may_stop_early = config.reward in BUILT_IN_REWARDS
        self._reward = reward
        self._seed = seed
        self._hands = slice(0, 0)
        self._pool_probabilities = torch.tensor(
            co_players.cumulative_probabilities, device=self.device
        )
        distribution = to_tensor(start_distribution(config)).to(self.device)
        self._start_distribution = Records(distribution, START_DISTRIBUTION)
        self.hands_played = 0
        self.decisions = 0
        self.bidding_counts = torch.zeros(len(BIDDING_RATES), dtype=torch.int64, device=self.device)

    def trajectories(
        self,
        temperature: float = 1.0,
        epsilon: float = 0.0,
        player: Agent | Mapping[Agent, float] | None = None,
    ) -> Trajectories:
        """Play the hands, and return the decisions of the network's seats. This runs on the CPU.

        Those seats sample from the softmax of the network's scores over `temperature`, which is
        greedy at 0. If a `player` is given, such as the `teacher`, they follow its policy instead.
        It may be a dict of agents and their weights, from which each seat draws one for the hand.
        With probability `epsilon`, the seats choose uniformly.
        """
        if not (temperature >= 0 and 0 <= epsilon <= 1):
            raise EuchreError(
                "trajectories need a temperature from 0 up and an epsilon from 0 to 1, "
                f"not {temperature} and {epsilon}"
            )
        tables, seats = self.deal()
        players, seating = self._seat_players(player, len(tables))
        behaviour = Behaviour(self.policy, temperature, epsilon, players, seating)
        trajectories = play_trajectories(
            tables, seats, self._co_player_lineup, behaviour, self.rewards, self.may_stop_early
        )
        self.record_hands(tables, decisions=len(trajectories.views))
        return trajectories._replace(hands=self._hands.start + trajectories.hands)

    def deal(self) -> tuple[StateTensor, Tensor]:
        """Return the chunk's new tables, and their players as `[hands, 4]`.

        Player 0 is the network, 1 is the teacher, and the others are co-players.
        """
        count = self._hands.stop - self._hands.start
        zeros = torch.zeros((count, STATE.itemsize), dtype=torch.int8, device=self.device)
        tables = cast(StateTensor, zeros)
        seats = tables.new_empty((count, SEATS), dtype=torch.int16)
        launch(
            start_hand,
            count,
            Records(tables, STATE),
            seats,
            self._start_distribution,
            self._pool_probabilities,
            self._seed,
            self._hands.start,
        )
        return tables, seats

    def play_out(self, tables: StateTensor, players: Tensor, stop_early: bool = False) -> None:
        """Finish the hands in place, with the network playing greedily."""
        if isinstance(self._lineup, DeviceLineup):
            self._lineup.play(tables, players, stop_early)
        else:
            self._lineup.play(to_states(tables), players.numpy(), stop_early)

    def rewards(self, finished: StateTensor, teams: Tensor) -> Tensor:
        """Return the run's reward for one team at each finished table."""
        return self._reward(Outcome.of(finished, teams))

    def record_hands(self, finished: StateTensor, decisions: int) -> None:
        """Count finished hands for the reports. `trajectories` does this itself."""
        records = Records(finished, STATE)
        called = field(records, "current", "maker") != NONE
        in_round_two = field(records, "current", "bid_round") != 1
        alone = field(records, "current", "sitting_out") != 0
        self.bidding_counts += torch.stack([called, called & in_round_two, alone]).sum(1)
        self.hands_played += len(finished)
        self.decisions += decisions

    def for_chunk(self, hands: slice) -> Self:
        """The trainer calls this to cut a round into chunks."""
        chunk = copy.copy(self)
        chunk._hands = hands
        chunk.bidding_counts = torch.zeros_like(self.bidding_counts)
        return chunk

    def _frozen(self, model: Model) -> NetworkAgent:
        if self.device.type == "cpu":
            return snapshot_agent(model, fast=True)
        return TorchAgent(model, fast=True)

    def _seat_players(
        self, player: Agent | Mapping[Agent, float] | None, hands: int
    ) -> tuple[list[Agent], Array]:
        """Return the agents in `player`, and each seat's place among them as `[hands, 4]`."""
        if not isinstance(player, Mapping):
            return [player] if player else [], np.zeros((hands, SEATS), np.int64)
        players = list(player)
        members, cumulative_probabilities = pool_members(dict(player.items()))
        # The members lack the agents whose weight is 0, but those keep their places.
        places = np.array([players.index(member) for member in members])  # type: ignore[arg-type]
        uniform = np.random.default_rng([self._seed, self._hands.start]).random((hands, SEATS))
        return players, places[cumulative_probabilities.searchsorted(uniform)]
