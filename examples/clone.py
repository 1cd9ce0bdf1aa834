"""Clone the champion from a dataset, and rate the clone: python examples/clone.py [HANDS]"""

import sys
from tempfile import TemporaryDirectory

import torch
from torch import nn

from euchre_agents import PolicyAgent
from euchre_env import ACTION_NAMES, OBSERVATION_SIZE
from euchre_evaluation import evaluate
from euchre_training import open_dataset, write_dataset

EPOCHS, BATCH, SOFTNESS = 2, 512, 0.05
hands = int(sys.argv[1]) if sys.argv[1:] else 200_000
hidden = nn.Linear(OBSERVATION_SIZE, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU()
net = nn.Sequential(*hidden, nn.Linear(256, len(ACTION_NAMES)))
optimizer = torch.optim.Adam(net.parameters())


def logits(observations, masks):
    return net(torch.as_tensor(observations).float()).masked_fill(torch.as_tensor(masks) == 0, -1e4)


def learn(dataset):
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(dataset)).split(BATCH)]
    for step, rows in enumerate(batches):
        batch = dataset[rows]
        # Its values teach more than its choice alone: which other actions are nearly as good.
        wanted = (batch["action_values"] / SOFTNESS).softmax(1)
        optimizer.param_groups[0]["lr"] = 2e-3 * (1 - step / len(batches))
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits(batch["observation"], batch["mask"]), wanted).backward()
        optimizer.step()


with TemporaryDirectory() as folder:
    write_dataset("champion", hands, folder, suits="relative")
    learn(open_dataset(folder))
clone = PolicyAgent(lambda *seen: logits(*seen).argmax(1), suits="relative", name="clone")
for opponent in ("champion", "heuristic"):
    print(evaluate(clone, opponent, hands=2 * (hands // 4)))
