"""PPO in one file, in CleanRL's manner, on the native vector environment.

python examples/cleanrl_ppo.py [UPDATES]
"""

import sys
from dataclasses import dataclass

import gymnasium
import torch
from torch import nn
from torch.distributions import Categorical

from euchre_agents import PolicyAgent
from euchre_evaluation import evaluate


@dataclass
class Args:
    updates: int = 600
    tables: int = 1024
    steps: int = 12  # at each table, for one update
    minibatch: int = 1024
    learning_rate: float = 2e-3
    gae_lambda: float = 0.8
    clip: float = 0.2
    entropy: float = 0.03
    seed: int = 0


class ActorCritic(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU())
        self.actor, self.critic = nn.Linear(128, actions), nn.Linear(128, 1)

    def forward(self, observations, masks):
        hidden = self.body(torch.as_tensor(observations).float())
        logits = self.actor(hidden).masked_fill(torch.as_tensor(masks) == 0, -1e9)
        return Categorical(logits=logits, validate_args=False), self.critic(hidden)[:, 0]


def main(args: Args) -> None:
    torch.manual_seed(args.seed)
    envs = gymnasium.make_vec(
        "euchre_agents:Euchre-v0",
        args.tables,
        autoreset_mode="SameStep",
        opponents="novice",
        episode="hand",
        suits="relative",
    )
    net = ActorCritic(envs.single_observation_space.shape[0], envs.single_action_space.n)
    optimizer = torch.optim.Adam(net.parameters())
    observation, info = envs.reset(seed=args.seed)

    for update in range(args.updates):
        optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - update / args.updates)
        rollout = []
        with torch.no_grad():
            for _ in range(args.steps):
                policy, value = net(observation, info["action_mask"])
                action = policy.sample()
                seen = observation, info["action_mask"], action, policy.log_prob(action), value
                observation, reward, ended, _, info = envs.step(action.numpy())
                rollout.append([torch.as_tensor(part) for part in (*seen, reward, ended)])
            next_value = net(observation, info["action_mask"])[1]
        *seen, values, rewards, ends = (torch.stack(part) for part in zip(*rollout, strict=True))

        advantages, running = torch.zeros_like(values), 0
        for step in reversed(range(args.steps)):
            later = ~ends[step] * (next_value + args.gae_lambda * running)
            advantages[step] = running = rewards[step] + later - values[step]
            next_value = values[step]

        batch = [part.flatten(0, 1) for part in (*seen, advantages, advantages + values)]
        for rows in torch.randperm(args.steps * args.tables).split(args.minibatch):
            inputs, masks, actions, old_log_prob, advantage, target = (part[rows] for part in batch)
            policy, value = net(inputs, masks)
            ratio = (policy.log_prob(actions) - old_log_prob).exp()
            clipped = ratio.clamp(1 - args.clip, 1 + args.clip)
            gain = (
                torch.min(ratio * advantage, clipped * advantage) + args.entropy * policy.entropy()
            )
            optimizer.zero_grad()
            (0.5 * (value - target) ** 2 - gain).mean().backward()
            optimizer.step()
        if update % 50 == 0:
            print(f"update {update}: {rewards.sum() / ends.sum():+.2f} points a hand")

    agent = PolicyAgent(lambda *seen: net(*seen)[0].logits.argmax(1), suits="relative", name="ppo")
    print(evaluate(agent, "random-cards", games=2000))


if __name__ == "__main__":
    main(Args(*map(int, sys.argv[1:])))
