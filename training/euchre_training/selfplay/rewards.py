"""Reward functions for self-play, which give one number to each team at the end of a hand.

A reward function gets an `Outcome`, and returns a tensor with a number for each hand. Several
threads may call it at once. With your own reward, every rollout is played to the last trick, and
card decisions are used to the end of the hand. Action pruning assumes that the aim is to win, so it
is off unless you set `candidates = true`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from torch import Tensor

from euchre_agents.devices.tensors import Records, StateTensor, field
from euchre_agents.external.loading import load_object
from euchre_agents.match_equity import THEM, US, win_reward, win_table
from euchre_agents.network.encoders.ranked import POINTS_NEEDED_CAP
from euchre_env.core.engine import LONE_EUCHRE_POINTS
from euchre_env.core.rules import MAX_LONE_MARCH_POINTS, Rules
from euchre_env.core.state import NONE, STATE, TEAMS
from euchre_env.errors import EuchreError


@dataclass(frozen=True)
class Outcome:
    """Finished hands, each from one team's point of view.

    A pair is `[hands, 2]`, with that team at index `US` and the other at `THEM`.
    """

    points: Tensor  # pair: the points that the hand paid
    needed: Tensor  # pair: the points still needed to win the game, before the hand
    tricks: Tensor  # pair: the tricks won
    made_trump: Tensor  # bool pair: whether the team chose the trump suit
    alone: Tensor  # bool pair: whether one of the team played without a partner
    dealt: Tensor  # bool [hands]: whether the dealer was on the team
    makers_lose: Tensor  # bool [hands]: whether the rule `euchre_penalty` is `makers_lose`
    lone_march_points: Tensor  # [hands]: the rule of that name

    @classmethod
    def of(cls, states: StateTensor, teams: Tensor) -> "Outcome":
        """The outcomes of finished hands, for the `[hands]` of `teams`."""

        def read(*path: str) -> Tensor:
            return field(Records(states, STATE), "current", *path)

        sides = torch.stack([teams, 1 - teams], 1)
        points = read("points").gather(1, sides)
        maker = read("maker")[:, None]
        score_before = read("score").gather(1, sides) - points
        team_seats = (1 << sides) | (1 << (sides + TEAMS))  # Each team's two seats, as a bit set.
        return cls(
            points=points,
            needed=read("rules", "target_score")[:, None] - score_before,
            tricks=read("tricks_won").gather(1, sides),
            made_trump=(maker != NONE) & (maker % TEAMS == sides),
            alone=(read("sitting_out")[:, None] & team_seats) != 0,
            dealt=read("dealer") % TEAMS == teams,
            makers_lose=read("rules", "makers_lose") != 0,
            lone_march_points=read("rules", "lone_march_points"),
        )


RewardFunction = Callable[[Outcome], Tensor]


def points(outcome: Outcome) -> Tensor:
    """`[hands]`: the team's points less the other team's."""
    return (outcome.points[:, US] - outcome.points[:, THEM]).float()


def win(outcome: Outcome) -> Tensor:
    """`[hands]`: the change in the chance of winning the game, in points. See `win_reward`."""
    chance, scale = _win_tables(outcome.points.device)
    variant = (outcome.makers_lose.long(), outcome.lone_march_points - 1)
    # The network cannot tell scores apart that are further from the target than this.
    needed = outcome.needed.clamp(max=POINTS_NEEDED_CAP)
    return win_reward(chance, scale, outcome.dealt.long(), needed, outcome.points, variant)


@cache
def _win_tables(device: torch.device) -> tuple[Tensor, Tensor]:
    """The chances and scales of `win_table`, stacked by `[makers_lose, lone_march_points - 1]`."""
    limit = POINTS_NEEDED_CAP + LONE_EUCHRE_POINTS
    chances = []
    scales = []
    for rules in (Rules(), Rules(euchre_penalty="makers_lose")):
        tables = [
            win_table(replace(rules, lone_march_points=march_points), limit, limit)
            for march_points in range(1, MAX_LONE_MARCH_POINTS + 1)
        ]
        chances.append([table.chance for table in tables])
        scales.append([table.scale for table in tables])
    chance = torch.tensor(np.array(chances), dtype=torch.float32, device=device)
    scale = torch.tensor(np.array(scales), dtype=torch.float32, device=device)
    return chance, scale


BUILT_IN_REWARDS: dict[str, RewardFunction] = {"win": win, "points": points}


def load_reward(spec: str) -> RewardFunction:
    """A built-in reward by its name, or a user's function, whose results are then checked."""
    if spec in BUILT_IN_REWARDS:
        return BUILT_IN_REWARDS[spec]
    function = load_object(spec)

    def checked(outcome: Outcome) -> Tensor:
        try:
            reward = torch.as_tensor(function(outcome), device=outcome.dealt.device).float()
        except Exception as error:
            raise EuchreError(f"the reward {spec} failed: {error!r}") from error
        if reward.shape != outcome.dealt.shape:
            raise EuchreError(f"the reward {spec} must give one number for each hand")
        return reward

    return checked
