"""Four-seat self-play PPO on `BatchEnv`, with a centralised critic and a pool of past selves.

python examples/selfplay_ppo.py [MINUTES]
"""

import copy
import random
import sys
import time
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from euchre_agents import PolicyAgent, make
from euchre_env import ACTION_NAMES, CARD_NAMES, OBSERVATION_SIZE, BatchEnv, decode
from euchre_evaluation import evaluate


@dataclass
class Args:
    minutes: float = 12
    imitation_share: float = 0.12  # from scratch every call loses, and PPO stops calling
    tables: int = 2048
    minibatch: int = 1024
    learning_rate: float = 6e-4
    gae_lambda: float = 0.5
    clip: float = 0.2
    entropy: float = 0.04
    barrier: float = 0.0005  # on -log p of each legal action, so that none dies out
    past_share: float = 0.2  # of the tables, where West and East are a past self
    keep_every: int = 25  # updates
    seed: int = 0


def perceptron(inputs, width, outputs):
    hidden = nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
    return nn.Sequential(*hidden, nn.Linear(width, outputs))


def log_policy(actor, observations, masks):
    return actor(observations.float()).masked_fill(masks == 0, -1e4).log_softmax(1)


def critic_inputs(env, step):
    """The observation of the seat to act, and the three hands that it cannot see."""
    hands = decode(env.state().reshape(env.tables, 4, -1))["hand"]
    others = (step.seat[:, None] + np.arange(1, 4)) % 4
    hidden = hands[np.arange(env.tables)[:, None], others].reshape(env.tables, -1)
    return torch.from_numpy(np.concatenate([step.observation, hidden], 1))


@torch.no_grad()
def play_hands(env, actor, critic, past, teacher, args):
    """A hand at each table. Returns the learner's choices, with advantages and value targets."""
    step, playing, moves = env.reset(), torch.ones(env.tables, dtype=torch.bool), []
    against_past = torch.rand(env.tables) < args.past_share
    points = torch.zeros(env.tables)  # South-North's, as are the values below
    while playing.any():
        inputs, masks = critic_inputs(env, step), torch.from_numpy(step.action_mask)
        sign = 1 - 2 * torch.from_numpy(step.seat % 2).float()
        actions = torch.from_numpy(env.actions_of(teacher)) if teacher else masks.argmax(1)
        choosing, theirs = playing & (masks.sum(1) > 1), against_past & (sign < 0)
        if not teacher:
            rows = choosing & theirs
            actions[rows] = log_policy(past, inputs[rows, :OBSERVATION_SIZE], masks[rows]).argmax(1)
            choosing &= ~theirs
        rows = choosing.nonzero()[:, 0]
        inputs, masks, sign = inputs[rows], masks[rows], sign[rows]
        taken = torch.zeros(len(rows))
        if not teacher:
            policy = log_policy(actor, inputs[:, :OBSERVATION_SIZE], masks)
            actions[rows] = (policy - torch.empty_like(policy).exponential_().log()).argmax(1)
            taken = policy.gather(1, actions[rows, None])[:, 0]
        value = sign * critic(inputs.float())[:, 0]
        moves.append((rows, sign, value, inputs, masks, actions[rows], taken))
        step = env.step(actions.numpy())
        points += torch.from_numpy(step.rewards[:, 0]) * playing
        playing &= ~torch.from_numpy(env.hand_ended)

    batch, target = [], points
    for rows, sign, value, *seen in reversed(moves):
        batch.append((*seen, sign * (target[rows] - value), sign * target[rows]))
        target[rows] = value + args.gae_lambda * (target[rows] - value)
    return [torch.cat(column) for column in zip(*batch, strict=True)]


def main(args):
    torch.manual_seed(args.seed)
    torch.set_float32_matmul_precision("medium")  # bfloat16, where the processor has it
    env = BatchEnv(args.tables, episode="hand", suits="relative")
    env.reset(seed=args.seed)
    actor = perceptron(OBSERVATION_SIZE, 256, len(ACTION_NAMES))
    critic = perceptron(OBSERVATION_SIZE + 3 * len(CARD_NAMES), 192, 1)
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], fused=True)
    agent = PolicyAgent(
        lambda *seen: log_policy(actor, *map(torch.from_numpy, seen)).argmax(1), "relative", "ppo"
    )
    heuristic, pool, update, start = make("heuristic"), [], 0, time.monotonic()

    while (done := (time.monotonic() - start) / 60 / args.minutes) < 1:
        teacher = heuristic if done < args.imitation_share else None
        if not teacher and update % args.keep_every == 0:
            pool.append(copy.deepcopy(actor))
            print(f"{done:.0%}: {evaluate(agent, heuristic, hands=4000)}")
        update += not teacher
        batch = play_hands(env, actor, critic, random.choice(pool[-10:] or [None]), teacher, args)
        optimizer.param_groups[0]["lr"] = args.learning_rate * (5 if teacher else 1 - done)
        for rows in torch.randperm(len(batch[0])).split(args.minibatch):
            inputs, masks, actions, before, advantage, target = (part[rows] for part in batch)
            policy = log_policy(actor, inputs[:, :OBSERVATION_SIZE], masks)
            taken = policy.gather(1, actions[:, None])[:, 0]
            gain = taken + 10 * args.barrier * (policy * masks).sum(1)
            if not teacher:
                ratio = (taken - before).exp()
                clipped = ratio.clamp(1 - args.clip, 1 + args.clip)
                gain = torch.min(ratio * advantage, clipped * advantage)
                bonus = args.barrier * policy * masks - args.entropy * policy.exp() * policy
                gain += (1 - done) * bonus.sum(1)
            optimizer.zero_grad()
            (0.5 * (critic(inputs.float())[:, 0] - target) ** 2 - gain).mean().backward()
            optimizer.step()

    print(evaluate(agent, heuristic, hands=max(2, 2 * round(8000 * args.minutes))))


if __name__ == "__main__":
    main(Args(*map(float, sys.argv[1:])))
