"""Self-play PPO with TorchRL, on the PettingZoo environment. It needs the `examples` extra.

    python examples/torchrl_ppo.py [UPDATES]

One network plays all four seats. An episode is one hand, and each decision learns from that hand's
reward (a Monte Carlo return).
"""

import sys

import numpy as np
import torch
from tensordict import TensorDictBase
from tensordict.nn import TensorDictModule
from torch import Tensor, nn
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

from euchre_agents import PolicyAgent
from euchre_env import ACTION_NAMES, OBSERVATION_SIZE, euchre_v0
from euchre_evaluation import evaluate

STEPS_PER_UPDATE = 1000
EPOCHS_PER_UPDATE = 4
OBSERVATION_KEY = ("observation", "observation")


class Network(MLP):
    """An MLP that accepts the environment's int8 observations."""

    def __init__(self, outputs: int) -> None:
        super().__init__(OBSERVATION_SIZE, outputs, num_cells=[128], activation_class=nn.ReLU)

    def forward(self, observations: Tensor) -> Tensor:
        return super().forward(observations.float())


def decisions_with_returns(rollout: TensorDictBase) -> TensorDictBase:
    """One row for each decision in a finished hand, with its seat's reward as "value_target".

    The rollout has a row for every seat at every step, and "mask" marks the seat that acted.
    """
    is_last_step = rollout["next", "done"].squeeze(1)
    last_steps = is_last_step.nonzero().squeeze(1)
    finished_steps = last_steps[-1] + 1
    players = rollout["players"][:finished_steps]
    hand_of_step = torch.searchsorted(last_steps, torch.arange(len(players)))
    rewards = rollout["next", "players", "reward"]
    players["value_target"] = rewards[last_steps[hand_of_step]]
    return players[players["mask"]]


def make_agent(policy_network: Network) -> PolicyAgent:
    """An agent that samples, as in training. After so few hands, the greedy policy is erratic."""

    def sample_actions(observations: np.ndarray, masks: np.ndarray, seeds: np.ndarray) -> Tensor:
        is_legal = torch.tensor(masks).bool()
        logits = policy_network(torch.tensor(observations)).masked_fill(~is_legal, -torch.inf)
        # Inverse transform sampling from each row's 31-bit seed makes a match repeatable.
        cumulative = logits.softmax(dim=1).double().cumsum(dim=1)
        uniform = torch.tensor(seeds).double().unsqueeze(1) / 2**31
        total = cumulative[:, -1:]  # Rounding can leave it just below 1.
        return (cumulative <= uniform * total).sum(dim=1)

    return PolicyAgent(sample_actions, suits="relative", name="torchrl")


def main(updates: int) -> None:
    torch.manual_seed(0)
    # Relative suits are ordered from trump, so that all four share what is learned.
    game = euchre_v0.env(episode="hand", suits="relative")
    one_group = {"players": game.possible_agents}
    env = PettingZooWrapper(game, use_mask=True, group_map=one_group, seed=0)

    policy_network = Network(outputs=len(ACTION_NAMES))
    actor = ProbabilisticActor(
        TensorDictModule(policy_network, in_keys=[OBSERVATION_KEY], out_keys=["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    group_actor = TensorDictModule(actor, in_keys=["players"], out_keys=["players"])
    value_network = Network(outputs=1)
    critic = TensorDictModule(value_network, in_keys=[OBSERVATION_KEY], out_keys=["state_value"])
    ppo_loss = ClipPPOLoss(actor, critic, entropy_coeff=0.05)
    optimizer = torch.optim.Adam(ppo_loss.parameters(), lr=2e-3)
    agent = make_agent(policy_network)

    for update in range(updates):
        with torch.no_grad():
            rollout = env.rollout(STEPS_PER_UPDATE, group_actor, break_when_any_done=False)
            batch = decisions_with_returns(rollout)
            batch["advantage"] = batch["value_target"] - critic(batch)["state_value"]
        for _ in range(EPOCHS_PER_UPDATE):
            losses = ppo_loss(batch)
            loss = losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        if update % 10 == 0:
            print(evaluate(agent, "random", hands=2000))
    print(evaluate(agent, "random", games=1000))


if __name__ == "__main__":
    main(updates=int(sys.argv[1]) if len(sys.argv) > 1 else 60)
