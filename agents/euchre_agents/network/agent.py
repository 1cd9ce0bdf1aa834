"""A trained network as an agent."""

from contextlib import AbstractContextManager

import numpy as np
import torch
from torch import nn

from euchre_agents.agent import Agent
from euchre_agents.network.devices import Records, to_tensor, torch_threads
from euchre_agents.network.features import Inputs
from euchre_agents.network.model import VALUE, Judgement, Network, actions_of, choose
from euchre_env.actions import ACTIONS
from euchre_env.state import NONE, VIEW, Array
from euchre_env.view import Views

SOFTNESS = 0.05  # points: the temperature of `probabilities`


class NetworkAgent(Agent):
    """Takes the action that its network values most."""

    batch_size = 2048
    thread_safe = True

    def __init__(
        self,
        module: nn.Module,
        inputs: Inputs,
        name: str = "network",
        fingerprint: str | None = None,
    ) -> None:
        self.network = Network(module, inputs, device="cpu")
        self.name, self.fingerprint = name, fingerprint

    def act(self, views: Views) -> Array:
        legal = views.records["legal"]
        actions: Array = np.log2(legal).astype(np.int64)  # right where there is only one
        undecided = np.flatnonzero(legal & (legal - 1))
        if len(undecided):
            records = Records(to_tensor(views.records.take(undecided)), VIEW)
            judgement = self.network.judge(records)
            actions[undecided] = actions_of(judgement, choose(records, judgement, 0.0)).numpy()
        return actions

    def on_one_core(self) -> AbstractContextManager[None]:
        return torch_threads(1)

    def advantages(self, views: Views) -> Array:
        """`[views, ACTIONS]`: what each action costs against the best, as a number of points up
        to 0; -inf where it is not legal."""
        judgement = self._judge(views)
        worth = torch.full((len(views), ACTIONS + 1), -torch.inf)  # NONE lands in the last column
        actions = torch.where(judgement.meanings == NONE, ACTIONS, judgement.meanings).long()
        worth = worth.scatter_(1, actions, judgement.outputs[:, :ACTIONS])[:, :ACTIONS]
        return (worth - worth.amax(1, keepdim=True)).numpy()

    def probabilities(self, views: Views, temperature: float = SOFTNESS) -> Array:
        """`[views, ACTIONS]`: the softmax of `advantages / temperature`."""
        return torch.softmax(torch.from_numpy(self.advantages(views)) / temperature, 1).numpy()

    def values(self, views: Views) -> Array:
        """`[views]`: the reward that the seat to act expects from this hand."""
        return self._judge(views).outputs[:, VALUE].numpy()

    def _judge(self, views: Views) -> Judgement:
        return self.network.judge(Records(to_tensor(views.records), VIEW))
