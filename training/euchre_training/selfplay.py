"""Self-play that answers "what if?": rival actions are played out from the very same deal.

The cards' luck is common to an action and its rivals, so it cancels in their difference.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from euchre_agents.lineup import Lineup
from euchre_agents.network.devices import Records, field, to_tensor
from euchre_agents.network.model import Network
from euchre_agents.network.playout import Playout, Turn, step
from euchre_env.actions import ACTIONS
from euchre_env.state import NONE, STATE, TEAMS
from euchre_training.config import TrainConfig
from euchre_training.rewards import BUILT_IN_REWARDS, Outcome, load_reward
from euchre_training.starts import TEACHER, starting_tables


class Decisions(NamedTuple):
    """What the network learns from."""

    inputs: Tensor  # int8 [decisions, inputs]
    tried: Tensor  # bool [decisions, ACTIONS]: the outputs whose actions were played out
    returns: Tensor  # float32 [decisions, ACTIONS]: their rewards, 0 for the rest
    chosen: Tensor  # int64 [decisions]: the output that self-play went on with


class _Fork(NamedTuple):
    """The decisions of one turn that have rivals, and the tables where those are to be tried."""

    tables: Tensor
    teams: Tensor
    inputs: Tensor
    chosen: Tensor
    rivals: Tensor  # bool [decisions, ACTIONS]
    states: Tensor  # one for each rival, just after its action


class SelfPlay:
    def __init__(self, config: TrainConfig, lineup: Lineup) -> None:
        self.config, self.lineup = config, lineup
        self.reward = load_reward(config.reward)
        self.device = torch.device(config.device)

    def play(
        self, network: Network, hands: int, seed: int, taught: bool
    ) -> tuple[Decisions, dict[str, float]]:
        """Play `hands` deals. If `taught`, the teacher plays out every action that is tried."""
        stop_early = self.config.reward in BUILT_IN_REWARDS  # another reward may count tricks
        playout = Playout(network, self.lineup, self.config.temperature, stop_early)
        random = torch.Generator(self.device).manual_seed(seed)
        records, seating = starting_tables(self.config, hands, seed)
        states = to_tensor(records).to(self.device)
        seats = torch.from_numpy(seating).to(self.device)

        forks, entropies = [], []
        for turn in playout.turns(states, seats):
            gaps = _gaps_to_best(turn)
            forks.append(self._fork(states, turn, gaps, random, taught))
            softened = torch.softmax(-gaps / max(self.config.temperature, 1e-6), 1)
            entropies.append(torch.special.entr(softened).sum(1))
        fork = _Fork(*map(torch.cat, zip(*forks, strict=True)))

        decision, output = fork.rivals.nonzero(as_tuple=True)
        rival_seats = seats[fork.tables[decision]]
        playout.finish(fork.states, rival_seats.fill_(TEACHER) if taught else rival_seats)

        returns = torch.zeros(fork.rivals.shape, device=self.device)
        rows = torch.arange(len(returns), device=self.device)
        returns[rows, fork.chosen] = self.reward(Outcome.of(states[fork.tables], fork.teams))
        returns[decision, output] = self.reward(Outcome.of(fork.states, fork.teams[decision]))
        tried = fork.rivals.scatter(1, fork.chosen[:, None], True)
        figures = _table_figures(states) | {"entropy": torch.cat(entropies).mean().item()}
        return Decisions(fork.inputs, tried, returns, fork.chosen), figures

    def _fork(
        self, states: Tensor, turn: Turn, gaps: Tensor, random: torch.Generator, taught: bool
    ) -> _Fork:
        """Draw rivals to the chosen actions, close ones most often, and copy a table for each."""
        chance = torch.exp(-gaps / self.config.rival_spread).clamp(min=self.config.rival_floor)
        draws = torch.rand(chance.shape, generator=random, device=self.device)
        rivals = (draws < chance) & (turn.judgement.meanings != NONE)
        rivals.scatter_(1, turn.chosen[:, None], False)
        early = field(turn.views, "tricks_won").sum(1) == 0
        lottery = torch.rand(len(early), generator=random, device=self.device)
        kept = (rivals.any(1) & (~early | (lottery < self.config.early_share))).nonzero().squeeze(1)
        tables, chosen, rivals = turn.tables[kept], turn.chosen[kept], rivals[kept]
        if taught:  # the chosen action must be judged by the same player as its rivals
            rivals.scatter_(1, chosen[:, None], True)
        decision, output = rivals.nonzero(as_tuple=True)
        copies = states.index_select(0, tables[decision])
        step(copies, turn.judgement.meanings[kept[decision], output])
        teams = field(turn.views, "seat")[kept] % TEAMS
        inputs = turn.judgement.inputs.index_select(0, kept)
        return _Fork(tables, teams, inputs, chosen, rivals, copies)


def _gaps_to_best(turn: Turn) -> Tensor:
    """By output: how much worse than the best its action looks; infinite if it is not legal."""
    worth = turn.judgement.outputs[:, :ACTIONS].masked_fill(
        turn.judgement.meanings == NONE, -torch.inf
    )
    return worth.amax(1, keepdim=True) - worth


def _table_figures(states: Tensor) -> dict[str, float]:
    """The habits that a collapsing policy loses first."""
    called, second_round, alone = (
        field(Records(states, STATE), "current", name) != plain
        for name, plain in (("maker", NONE), ("bid_round", 1), ("sitting_out", 0))
    )
    shares = {
        "call_rate": called,
        "round_two_call_rate": called & second_round,
        "alone_rate": alone,
    }
    return {name: hands.float().mean().item() for name, hands in shares.items()}
