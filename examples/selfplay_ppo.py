"""Self-play PPO in all four seats of `BatchEnv`, for a set time.

    python examples/selfplay_ppo.py [MINUTES]

It adds four things to plain PPO:

- A warm start imitates the heuristic. A beginner loses points whenever it calls trump, so PPO from
  scratch learns never to call.
- The critic is centralised: it sees all four hands, while the actor sees only its own.
- At some tables the opponents are past versions of the actor, from an opponent pool.
- A log barrier keeps the probability of every legal action away from zero.

Team 0 sits in seats 0 and 2, and team 1 in seats 1 and 3. One team's reward is the other's loss.
"""

import copy
import random
import sys
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from euchre_agents import Agent, PolicyAgent, make
from euchre_env import ACTION_NAMES, CARD_NAMES, OBSERVATION_SIZE, BatchEnv, BatchStep, decode
from euchre_evaluation import evaluate

SEATS = 4
CRITIC_INPUT_SIZE = OBSERVATION_SIZE + (SEATS - 1) * len(CARD_NAMES)


@dataclass
class Args:
    minutes: float = 12
    tables: int = 2048  # the number of hands played for each update
    minibatch_size: int = 1024
    value_weight: float = 0.5
    seed: int = 0

    warm_start_fraction: float = 0.12  # of the time
    warm_start_learning_rate: float = 3e-3
    warm_start_barrier_weight: float = 0.005

    # The learning rate and the two weights fall linearly to zero.
    learning_rate: float = 6e-4
    entropy_weight: float = 0.04
    barrier_weight: float = 0.0005
    gae_lambda: float = 0.5
    clip_range: float = 0.2

    pool_fraction: float = 0.2  # the fraction of tables at which team 1 comes from the pool
    pool_size: int = 10
    updates_per_snapshot: int = 25


class Decisions(NamedTuple):
    """Some of the learner's decisions, with a row for each."""

    inputs: Tensor  # the critic's inputs, which begin with the actor's observation
    masks: Tensor
    actions: Tensor
    log_probs: Tensor  # zeros in the warm start
    values: Tensor  # the critic's estimates, for the team that acted
    tables: Tensor  # the index of the table
    signs: Tensor  # +1 if team 0 acted, and -1 if team 1 did


def make_mlp(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, width),
        nn.ReLU(),
        nn.Linear(width, width),
        nn.ReLU(),
        nn.Linear(width, outputs),
    )


def log_policy(actor: nn.Module, inputs: Tensor, masks: Tensor) -> Tensor:
    """`[batch, actions]` log probabilities. The actor gets only the observation in `inputs`."""
    observations = inputs[:, :OBSERVATION_SIZE].float()
    logits = actor(observations).masked_fill(masks == 0, -1e4)
    return logits.log_softmax(dim=1)


def select(log_probs: Tensor, actions: Tensor) -> Tensor:
    """`[batch]`: each row's entry for its action."""
    return log_probs.gather(1, actions.unsqueeze(1)).squeeze(1)


def sample(log_probs: Tensor) -> Tensor:
    """`[batch]` actions, sampled by the Gumbel-max trick."""
    gumbel_noise = -torch.empty_like(log_probs).exponential_().log()
    return (log_probs + gumbel_noise).argmax(dim=1)


def critic_inputs(env: BatchEnv, step: BatchStep) -> Tensor:
    """`[tables, CRITIC_INPUT_SIZE]`: the acting seat's observation, then the other three hands."""
    observations_by_seat = env.state().reshape(env.tables, SEATS, OBSERVATION_SIZE)
    hands_by_seat = decode(observations_by_seat)["hand"]
    tables = np.arange(env.tables)[:, None]
    other_seats = (step.seat[:, None] + np.arange(1, SEATS)) % SEATS
    hidden_hands = hands_by_seat[tables, other_seats].reshape(env.tables, -1)
    return torch.from_numpy(np.concatenate([step.observation, hidden_hands], axis=1))


@torch.no_grad()
def play_hands(
    env: BatchEnv,
    actor: nn.Module,
    critic: nn.Module,
    args: Args,
    teacher: Agent | None = None,
    past_actor: nn.Module | None = None,
) -> tuple[list[Decisions], Tensor]:
    """Play one hand at each table, either by the `teacher` or by `actor` and `past_actor`.

    Returns the decisions to learn from at each step, and team 0's `[tables]` net points.
    """
    step = env.reset()
    unfinished = torch.ones(env.tables, dtype=torch.bool)
    against_pool = torch.rand(env.tables) < args.pool_fraction
    points = torch.zeros(env.tables)
    trajectory = []
    while unfinished.any():
        inputs = critic_inputs(env, step)
        masks = torch.from_numpy(step.action_mask)
        team_0_acts = torch.from_numpy(step.seat % 2 == 0)
        has_choice = unfinished & (masks.sum(dim=1) > 1)

        if teacher is not None:
            tables = has_choice.nonzero().squeeze(1)
            actions = torch.from_numpy(env.actions_of(teacher))
            log_probs = torch.zeros(len(tables))
        else:
            # The first legal action serves for forced moves, and where the hand has ended.
            actions = masks.argmax(dim=1)
            pool_acts = has_choice & against_pool & ~team_0_acts
            past_policy = log_policy(past_actor, inputs[pool_acts], masks[pool_acts])
            actions[pool_acts] = past_policy.argmax(dim=1)

            tables = (has_choice & ~pool_acts).nonzero().squeeze(1)
            policy = log_policy(actor, inputs[tables], masks[tables])
            actions[tables] = sample(policy)
            log_probs = select(policy, actions[tables])

        decisions = Decisions(
            inputs=inputs[tables],
            masks=masks[tables],
            actions=actions[tables],
            log_probs=log_probs,
            values=critic(inputs[tables].float()).squeeze(1),
            tables=tables,
            signs=torch.where(team_0_acts[tables], 1.0, -1.0),
        )
        trajectory.append(decisions)

        step = env.step(actions.numpy())
        points[unfinished] += torch.from_numpy(step.rewards[:, 0])[unfinished]
        unfinished &= ~torch.from_numpy(env.hand_ended)
    return trajectory, points


def make_batch(
    trajectory: list[Decisions], points: Tensor, gae_lambda: float
) -> tuple[Decisions, Tensor]:
    """Join all the decisions, and compute each one's TD(λ) return for the team that acted.

    The return runs back through the decisions of all four seats, from team 0's point of view.
    """
    latest_first = trajectory[::-1]
    team_0_returns = points.clone()
    returns = []
    for decisions in latest_first:
        later_returns = team_0_returns[decisions.tables]
        returns.append(decisions.signs * later_returns)
        team_0_values = decisions.signs * decisions.values
        team_0_advantages = later_returns - team_0_values
        team_0_returns[decisions.tables] = team_0_values + gae_lambda * team_0_advantages
    columns = [torch.cat(column) for column in zip(*latest_first, strict=True)]
    return Decisions(*columns), torch.cat(returns)


def imitation_objective(policy: Tensor, decisions: Decisions, args: Args) -> Tensor:
    """`[batch]`: the log likelihood of the teacher's action, plus the barrier."""
    barrier = (policy * decisions.masks).sum(dim=1)
    return select(policy, decisions.actions) + args.warm_start_barrier_weight * barrier


def ppo_objective(
    policy: Tensor, decisions: Decisions, returns: Tensor, fraction_left: float, args: Args
) -> Tensor:
    """`[batch]`: the clipped surrogate objective, plus the entropy bonus and the barrier."""
    advantages = returns - decisions.values
    ratio = (select(policy, decisions.actions) - decisions.log_probs).exp()
    clipped_ratio = ratio.clamp(1 - args.clip_range, 1 + args.clip_range)
    surrogate = torch.min(ratio * advantages, clipped_ratio * advantages)

    entropy = -(policy.exp() * policy).sum(dim=1)
    barrier = (policy * decisions.masks).sum(dim=1)
    bonus = args.entropy_weight * entropy + args.barrier_weight * barrier
    return surrogate + fraction_left * bonus


def main(args: Args) -> None:
    random.seed(args.seed)
    torch.manual_seed(args.seed)
    torch.set_float32_matmul_precision("medium")  # This allows bfloat16, where the CPU has it.
    # Relative suits are ordered from trump, so that all four share what is learned.
    env = BatchEnv(args.tables, episode="hand", suits="relative")
    env.reset(seed=args.seed)
    actor = make_mlp(OBSERVATION_SIZE, width=256, outputs=len(ACTION_NAMES))
    critic = make_mlp(CRITIC_INPUT_SIZE, width=192, outputs=1)
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], fused=True)

    def greedy_policy(observations: np.ndarray, masks: np.ndarray) -> Tensor:
        policy = log_policy(actor, torch.from_numpy(observations), torch.from_numpy(masks))
        return policy.argmax(dim=1)

    agent = PolicyAgent(greedy_policy, suits="relative", name="ppo")
    heuristic = make("heuristic")
    pool = []
    ppo_updates = 0
    start = time.monotonic()
    while True:
        fraction_done = (time.monotonic() - start) / (60 * args.minutes)
        fraction_left = 1 - fraction_done
        if fraction_left <= 0:
            break

        in_warm_start = fraction_done < args.warm_start_fraction
        if in_warm_start:
            trajectory, points = play_hands(env, actor, critic, args, teacher=heuristic)
            learning_rate = args.warm_start_learning_rate
        else:
            if ppo_updates % args.updates_per_snapshot == 0:
                pool.append(copy.deepcopy(actor))
                pool = pool[-args.pool_size :]
                print(f"{fraction_done:.0%}: {evaluate(agent, heuristic, hands=4000)}")
            past_actor = random.choice(pool)
            trajectory, points = play_hands(env, actor, critic, args, past_actor=past_actor)
            learning_rate = args.learning_rate * fraction_left
            ppo_updates += 1

        batch, returns = make_batch(trajectory, points, args.gae_lambda)
        optimizer.param_groups[0]["lr"] = learning_rate
        for rows in torch.randperm(len(returns)).split(args.minibatch_size):
            minibatch = Decisions(*(column[rows] for column in batch))
            policy = log_policy(actor, minibatch.inputs, minibatch.masks)
            if in_warm_start:
                objective = imitation_objective(policy, minibatch, args)
            else:
                objective = ppo_objective(policy, minibatch, returns[rows], fraction_left, args)
            values = critic(minibatch.inputs.float()).squeeze(1)
            value_loss = (values - returns[rows]) ** 2
            loss = (args.value_weight * value_loss - objective).mean()

            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

    # A longer run gets a more precise rating. A duplicate match plays each deal twice.
    deals = max(1, round(8000 * args.minutes))
    print(evaluate(agent, heuristic, hands=2 * deals))


if __name__ == "__main__":
    args = Args()
    if len(sys.argv) > 1:
        args.minutes = float(sys.argv[1])
    main(args)
