"""A recurrent policy, trained in the Gymnasium environment and rated as an agent with memory.

    python examples/recurrent.py [UPDATES]

A GRU learns to imitate `heuristic`. Its method `reset` tells a match that it has memory. So each
seat gets a copy, and on the same deals its rating equals its mean return in the environment.
"""

import sys

import gymnasium
import numpy as np
import torch
from torch import nn

from euchre_agents import PolicyAgent, make
from euchre_evaluation import evaluate

ENV = "euchre_agents:Euchre-v0"
OBSERVATION_SIZE, WIDTH, ACTIONS = 446, 64, 33


class Recurrent(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cell = nn.GRUCell(OBSERVATION_SIZE, WIDTH)
        self.head = nn.Linear(WIDTH, ACTIONS)
        self.reset()

    def reset(self) -> None:
        self.hidden = None

    def logits(self, observations: np.ndarray, masks: np.ndarray) -> torch.Tensor:
        self.hidden = self.cell(torch.as_tensor(observations).float(), self.hidden)
        return self.head(self.hidden).masked_fill(torch.as_tensor(masks) == 0, -1e9)

    @torch.no_grad()
    def forward(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self.logits(observations, masks).argmax(1).numpy()


def train(policy: Recurrent, updates: int = 300, tables: int = 256) -> None:
    """Each update plays one hand at every table, and backpropagates through its turns."""
    envs = gymnasium.make_vec(ENV, tables, episode="hand", suits="relative", seat="random")
    teacher = make("heuristic")
    optimizer = torch.optim.Adam(policy.parameters(), 5e-3)
    for update in range(updates):
        observations, infos = envs.reset(seed=1 if update == 0 else None)
        playing = torch.ones(tables, dtype=torch.bool)
        loss = 0
        while playing.any():
            actions = envs.actions_of(teacher)
            logits = policy.logits(observations, infos["action_mask"])
            losses = nn.functional.cross_entropy(logits, torch.as_tensor(actions), reduction="none")
            loss += losses[playing].sum() / tables
            observations, _, terminated, _, infos = envs.step(actions)
            playing = playing & ~torch.as_tensor(terminated)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        policy.reset()


if __name__ == "__main__":
    policy = Recurrent()
    train(policy, *map(int, sys.argv[1:]))
    agent = PolicyAgent(policy, suits="relative")
    print(evaluate(agent, "heuristic", partner_a="heuristic", hands=2000, seed=0))
