"""Proximal policy optimization (PPO) in one file, in the style of CleanRL.

    python examples/cleanrl_ppo.py [UPDATES]

The learner plays one seat of the Gymnasium vector environment. An episode is one hand, and its
reward is the team's net points. Episodes are so short that nothing is discounted.
"""

import sys
from dataclasses import dataclass

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from euchre_agents import PolicyAgent
from euchre_evaluation import evaluate

WIDTH = 128


@dataclass
class Args:
    updates: int = 600
    tables: int = 1024  # the number of parallel environments
    steps: int = 12  # steps at each table between two updates
    minibatch_size: int = 1024
    learning_rate: float = 2e-3  # It falls linearly to zero.
    gae_lambda: float = 0.8
    clip_range: float = 0.2
    entropy_weight: float = 0.03
    value_weight: float = 0.5
    seed: int = 0


class ActorCritic(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(inputs, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
        )
        self.actor = nn.Linear(WIDTH, actions)
        self.critic = nn.Linear(WIDTH, 1)

    def forward(
        self, observations: np.ndarray | Tensor, masks: np.ndarray | Tensor
    ) -> tuple[Categorical, Tensor]:
        """The policy over the legal actions, and the `[batch]` values."""
        hidden = self.body(torch.as_tensor(observations).float())
        is_illegal = torch.as_tensor(masks) == 0
        logits = self.actor(hidden).masked_fill(is_illegal, -1e9)
        values = self.critic(hidden).squeeze(1)
        return Categorical(logits=logits, validate_args=False), values


class Rollout:
    """The experience for one update. Every tensor starts with the axes `[steps, tables]`."""

    def __init__(self, steps: int, tables: int, inputs: int, actions: int) -> None:
        self.observations = torch.zeros(steps, tables, inputs, dtype=torch.int8)
        self.masks = torch.zeros(steps, tables, actions, dtype=torch.int8)
        self.actions = torch.zeros(steps, tables, dtype=torch.int64)
        self.log_probs = torch.zeros(steps, tables)
        self.values = torch.zeros(steps, tables)
        self.rewards = torch.zeros(steps, tables)
        self.terminated = torch.zeros(steps, tables, dtype=torch.bool)


def estimate_advantages(rollout: Rollout, last_values: Tensor, gae_lambda: float) -> Tensor:
    """Generalized advantage estimation (GAE). `last_values` are those after the last step."""
    advantages = torch.zeros_like(rollout.values)
    next_values = last_values
    next_advantages = torch.zeros_like(last_values)
    for step in reversed(range(len(advantages))):
        continues = ~rollout.terminated[step]
        future_return = continues * (next_values + gae_lambda * next_advantages)
        advantages[step] = rollout.rewards[step] + future_return - rollout.values[step]
        next_values = rollout.values[step]
        next_advantages = advantages[step]
    return advantages


def learn(
    network: ActorCritic,
    optimizer: torch.optim.Optimizer,
    rollout: Rollout,
    advantages: Tensor,
    args: Args,
) -> None:
    """One epoch of minibatch steps on PPO's clipped objective."""
    observations = rollout.observations.flatten(0, 1)
    masks = rollout.masks.flatten(0, 1)
    actions = rollout.actions.flatten()
    old_log_probs = rollout.log_probs.flatten()
    advantages = advantages.flatten()
    value_targets = advantages + rollout.values.flatten()

    for rows in torch.randperm(len(actions)).split(args.minibatch_size):
        policy, values = network(observations[rows], masks[rows])
        ratio = (policy.log_prob(actions[rows]) - old_log_probs[rows]).exp()
        clipped_ratio = ratio.clamp(1 - args.clip_range, 1 + args.clip_range)
        surrogate = torch.min(ratio * advantages[rows], clipped_ratio * advantages[rows])
        objective = surrogate + args.entropy_weight * policy.entropy()
        value_loss = (values - value_targets[rows]) ** 2
        loss = (args.value_weight * value_loss - objective).mean()

        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def main(args: Args) -> None:
    torch.manual_seed(args.seed)
    envs = gymnasium.make_vec(
        "euchre_agents:Euchre-v0",
        num_envs=args.tables,
        autoreset_mode="SameStep",  # The step that ends a hand returns the next one's observation.
        opponents="novice",
        episode="hand",
        suits="relative",  # Suits are ordered from trump, so that all four share what is learned.
    )
    input_count = envs.single_observation_space.shape[0]
    action_count = envs.single_action_space.n
    network = ActorCritic(input_count, action_count)
    optimizer = torch.optim.Adam(network.parameters())
    rollout = Rollout(args.steps, args.tables, input_count, action_count)
    observations, info = envs.reset(seed=args.seed)

    for update in range(args.updates):
        with torch.no_grad():
            for step in range(args.steps):
                policy, values = network(observations, info["action_mask"])
                actions = policy.sample()
                rollout.observations[step] = torch.as_tensor(observations)
                rollout.masks[step] = torch.as_tensor(info["action_mask"])
                rollout.actions[step] = actions
                rollout.log_probs[step] = policy.log_prob(actions)
                rollout.values[step] = values

                observations, rewards, terminated, _, info = envs.step(actions.numpy())
                rollout.rewards[step] = torch.as_tensor(rewards)
                rollout.terminated[step] = torch.as_tensor(terminated)
            _, last_values = network(observations, info["action_mask"])

        advantages = estimate_advantages(rollout, last_values, args.gae_lambda)
        optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - update / args.updates)
        learn(network, optimizer, rollout, advantages, args)
        if update % 50 == 0:
            points_per_hand = rollout.rewards.sum() / rollout.terminated.sum()
            print(f"update {update}: {points_per_hand:+z.2f} points a hand")

    def greedy_policy(observations: np.ndarray, masks: np.ndarray) -> Tensor:
        policy, _ = network(observations, masks)
        return policy.logits.argmax(dim=1)

    agent = PolicyAgent(greedy_policy, suits="relative", name="ppo")
    print(evaluate(agent, "random-cards", games=2000))


if __name__ == "__main__":
    args = Args()
    if len(sys.argv) > 1:
        args.updates = int(sys.argv[1])
    main(args)
