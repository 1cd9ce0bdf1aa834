"""Policy distillation: write a dataset of the champion's decisions, and train a network on it.

    python examples/clone.py [HANDS]

The targets are a softmax of the champion's action values. They teach more than its choices alone
would, because they show which other actions are nearly as good.
"""

import sys
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import Dataset

from euchre_agents import PolicyAgent
from euchre_env import ACTION_NAMES, OBSERVATION_SIZE
from euchre_evaluation import evaluate
from euchre_training import open_dataset, write_dataset

WIDTH = 256
EPOCHS = 2
BATCH_SIZE = 512
LEARNING_RATE = 2e-3  # It falls linearly to zero.
TEMPERATURE = 0.05  # in points


class Student(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(OBSERVATION_SIZE, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, len(ACTION_NAMES)),
        )

    def forward(self, observations: np.ndarray | Tensor, masks: np.ndarray | Tensor) -> Tensor:
        """`[batch, actions]` logits, with the illegal actions masked out."""
        logits = self.layers(torch.as_tensor(observations).float())
        is_illegal = torch.as_tensor(masks) == 0
        return logits.masked_fill(is_illegal, -1e4)


def learn(student: Student, dataset: Dataset) -> None:
    optimizer = torch.optim.Adam(student.parameters())
    batches = []
    for _ in range(EPOCHS):
        batches.extend(torch.randperm(len(dataset)).split(BATCH_SIZE))

    for step, rows in enumerate(batches):
        batch = dataset[rows]  # Indexing by many rows at once is much faster than a DataLoader.
        targets = (batch["action_values"] / TEMPERATURE).softmax(dim=1)
        logits = student(batch["observation"], batch["mask"])
        loss = nn.functional.cross_entropy(logits, targets)

        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / len(batches))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def main(hands: int) -> None:
    student = Student()
    with TemporaryDirectory() as folder:
        write_dataset("champion", hands, folder, suits="relative")
        learn(student, open_dataset(folder))

    def greedy_policy(observations: np.ndarray, masks: np.ndarray) -> Tensor:
        return student(observations, masks).argmax(dim=1)

    clone = PolicyAgent(greedy_policy, suits="relative", name="clone")
    deals = hands // 4
    for opponent in ("champion", "heuristic"):
        # A duplicate match plays each deal twice, with the teams' seats swapped.
        print(evaluate(clone, opponent, hands=2 * deals))


if __name__ == "__main__":
    main(hands=int(sys.argv[1]) if len(sys.argv) > 1 else 200_000)
