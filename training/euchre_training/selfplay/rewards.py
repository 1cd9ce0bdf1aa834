"""The reward that a run learns from: a built-in one, or a user's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from euchre_agents.devices.tensors import Records, field
from euchre_agents.external.loading import load_object
from euchre_agents.match_equity import THEM, US, win_reward, win_table
from euchre_agents.network.encoders.ranked import FAR_FROM_WINNING
from euchre_env.core.engine import LONE_EUCHRE_POINTS
from euchre_env.core.rules import MAX_LONE_MARCH_POINTS, Rules
from euchre_env.core.state import NONE, STATE, TEAMS, Array
from euchre_env.errors import EuchreError


@dataclass(frozen=True)
class Outcome:
    """Finished hands, each as one team sees it. Pairs are `[hands, 2]`: that team, the other."""

    points: Tensor  # pair: what the hand paid
    needed: Tensor  # pair: points to go before the hand
    tricks: Tensor  # pair
    made_trump: Tensor  # bool pair
    alone: Tensor  # bool pair
    dealt: Tensor  # bool [hands]
    makers_lose: Tensor  # bool [hands]: the rule
    lone_march_points: Tensor  # [hands]: the rule

    @classmethod
    def of(cls, states: Tensor, teams: Tensor) -> "Outcome":
        """From finished STATE records as bytes, and `[hands]` of teams."""

        def read(*path: str) -> Tensor:
            return field(Records(states, STATE), "current", *path)

        sides = torch.stack([teams, 1 - teams], 1)
        points, maker = read("points").gather(1, sides), read("maker")[:, None]
        score_before = read("score").gather(1, sides) - points
        team_seats = (1 << sides) | (1 << (sides + TEAMS))
        return cls(
            points=points,
            needed=read("rules", "target_score")[:, None] - score_before,
            tricks=read("tricks_won").gather(1, sides),
            made_trump=(maker != NONE) & (maker % TEAMS == sides),
            alone=read("sitting_out")[:, None] & team_seats != 0,
            dealt=read("dealer") % TEAMS == teams,
            makers_lose=read("rules", "makers_lose") != 0,
            lone_march_points=read("rules", "lone_march_points"),
        )


RewardFunction = Callable[[Outcome], Tensor]


def points(outcome: Outcome) -> Tensor:
    return (outcome.points[:, US] - outcome.points[:, THEM]).float()


def win(outcome: Outcome) -> Tensor:
    """`[hands]`: the change in the chance of winning the game, in points. See `win_reward`."""
    chance, scale = _win_tables(outcome.points.device)
    variant = (outcome.makers_lose.long(), outcome.lone_march_points - 1)
    # The network cannot tell scores apart that are further from the target than this.
    needed = outcome.needed.clamp(max=FAR_FROM_WINNING)
    return win_reward(chance, scale, outcome.dealt.long(), needed, outcome.points, variant)


@cache
def _win_tables(device: torch.device) -> tuple[Tensor, Tensor]:
    """The chances and scales of `win_table`, stacked by `[makers_lose, lone_march_points - 1]`."""
    limit = FAR_FROM_WINNING + LONE_EUCHRE_POINTS
    penalties = ("defenders_gain", "makers_lose")
    tables = [
        win_table(Rules(euchre_penalty=penalty, lone_march_points=march_points), limit, limit)
        for penalty in penalties
        for march_points in range(1, MAX_LONE_MARCH_POINTS + 1)
    ]

    def stacked(arrays: list[Array]) -> Tensor:
        tensor = torch.tensor(np.array(arrays), dtype=torch.float32, device=device)
        return tensor.unflatten(0, (len(penalties), MAX_LONE_MARCH_POINTS))

    return stacked([table.chance for table in tables]), stacked([table.scale for table in tables])


BUILT_IN_REWARDS: dict[str, RewardFunction] = {"win": win, "points": points}


def load_reward(spec: str) -> RewardFunction:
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
