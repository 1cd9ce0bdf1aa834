"""Playing many hands to their end with a network, on the device where the tables lie."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from euchre_agents.lineup import Lineup
from euchre_agents.network import kernels
from euchre_agents.network.devices import Records, launch, to_array, to_tensor
from euchre_agents.network.model import Judgement, Network, actions_of, choose
from euchre_env.state import STATE, VIEW

NETWORK = 0  # the network's place in the lineup


class Turn(NamedTuple):
    """The network's decisions at all the tables that waited for it, before they are carried out."""

    tables: Tensor
    views: Records
    judgement: Judgement
    chosen: Tensor  # the number of an output


@dataclass(frozen=True)
class Playout:
    """`states` are STATE records as bytes, and `seats` index the lineup, as `Lineup` explains."""

    network: Network
    lineup: Lineup
    temperature: float
    stop_early: bool  # score a hand as soon as its result is certain

    def turns(self, states: Tensor, seats: Tensor) -> Iterator[Turn]:
        """Play all hands out, pausing at each turn of the network."""
        while len(tables := self._advance(states, seats)):
            views = Records(states.new_empty((len(tables), VIEW.itemsize)), VIEW)
            launch(kernels.look, len(tables), Records(states, STATE), tables, views)
            judgement = self.network.judge(views)
            chosen = choose(views, judgement, self.temperature)
            yield Turn(tables, views, judgement, chosen)
            step(states, actions_of(judgement, chosen), tables)

    def finish(self, states: Tensor, seats: Tensor) -> None:
        for _ in self.turns(states, seats):
            pass

    def _advance(self, states: Tensor, seats: Tensor) -> Tensor:
        """Let everyone else move, and list the tables that wait for the network."""
        records = Records(states, STATE)
        bots = Records(to_tensor(self.lineup.bots).to(states.device), self.lineup.bots.dtype)
        waiting_for = states.new_empty(len(states))
        while True:
            launch(kernels.advance, len(states), records, seats, bots, self.stop_early, waiting_for)
            others = self.lineup.others
            if not (others and self.lineup.ask_others(to_array(records), waiting_for.numpy())):
                return torch.nonzero(waiting_for == NETWORK).squeeze(1)


def step(states: Tensor, actions: Tensor, tables: Tensor | None = None) -> None:
    """Take legal actions at the given tables; by default one at each."""
    if tables is None:
        tables = torch.arange(len(states), device=states.device)
    launch(kernels.step, len(tables), Records(states, STATE), tables, actions.long())
