"""A small transformer over the moves of the hand, trained by the built-in PPO.

    python examples/transformer.py [MINUTES]

That is the same as this command, followed by a match against the heuristic:

    euchre train --out runs/transformer --algorithm ppo --set inputs=observation \
        --network examples/transformer.py:MoveTransformer

Each move is a token, and the observation is one more, from which the outputs are read.
"""

import sys

import torch
from torch import Tensor, nn

from euchre_env import ACTION_NAMES, History
from euchre_evaluation import evaluate
from euchre_training import TrainConfig, train

SEATS = 4
MAX_MOVES = 30


class MoveTransformer(nn.Module):
    """The trainer passes `history` because `forward` has a parameter of that name."""

    def __init__(self, inputs: int, outputs: int, width: int = 32, heads: int = 2) -> None:
        super().__init__()
        self.observation = nn.Sequential(nn.Linear(inputs, 4 * width), nn.ReLU())
        self.observation_token = nn.Linear(4 * width, width)
        # The history has -1 for padding and for a hidden discard, so every id is shifted by one.
        self.action = nn.Embedding(len(ACTION_NAMES) + 1, width)
        self.seat = nn.Embedding(SEATS + 1, width)
        self.position = nn.Parameter(torch.zeros(MAX_MOVES, width))
        self.transformer = nn.TransformerEncoderLayer(
            width, heads, dim_feedforward=2 * width, dropout=0, batch_first=True, norm_first=True
        )
        self.head = nn.Sequential(
            nn.Linear(5 * width, 4 * width), nn.ReLU(), nn.Linear(4 * width, outputs)
        )

    def forward(self, inputs: Tensor, history: History) -> Tensor:
        longest = int(history.length.max())
        actions = self.action(history.action[:, :longest] + 1)
        seats = self.seat(history.seat[:, :longest] + 1)
        moves = actions + seats + self.position[:longest]

        observation = self.observation(inputs)
        tokens = torch.cat([self.observation_token(observation)[:, None], moves], 1)
        is_padding = torch.arange(1 + longest, device=inputs.device) > history.length[:, None]
        # Some versions of torch crash in the backward pass of this layer in bfloat16.
        with torch.autocast(inputs.device.type, enabled=False):
            summary = self.transformer(tokens.float(), src_key_padding_mask=is_padding)[:, 0]
        return self.head(torch.cat([observation, summary], 1))


def main(minutes: float, out: str = "runs/transformer") -> None:
    network = f"{__file__}:MoveTransformer"
    train(out, TrainConfig(algorithm="ppo", network=network, inputs="observation", minutes=minutes))
    print(evaluate(out, "heuristic", hands=20_000))


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 5)
