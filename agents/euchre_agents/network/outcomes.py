"""What a finished hand is worth to a team."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from euchre_agents.bots.bot import Bot
from euchre_agents.lineup import Lineup
from euchre_agents.network.devices import Records, field
from euchre_agents.network.features import FAR_FROM_WINNING
from euchre_env.engine import LONE_EUCHRE_POINTS
from euchre_env.rules import MAX_LONE_MARCH_POINTS, Rules
from euchre_env.state import NONE, SEATS, STATE, TEAMS, Array
from euchre_env.tables import new_tables

US, THEM = range(TEAMS)
_MOST_NEEDED = FAR_FROM_WINNING + LONE_EUCHRE_POINTS
_SAMPLE_HANDS = 20_000
_SWEEPS = 200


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


Reward = Callable[[Outcome], Tensor]


def points(outcome: Outcome) -> Tensor:
    return (outcome.points[:, US] - outcome.points[:, THEM]).float()


def win(outcome: Outcome) -> Tensor:
    """The change in the chance of winning the game, scaled at each score to vary as points do."""
    chance, scale = win_tables(outcome.points.device)
    rules = outcome.makers_lose.long(), outcome.lone_march_points - 1
    before = outcome.needed.clamp(max=FAR_FROM_WINNING)
    after = (before - outcome.points).clamp(min=0)
    start = (*rules, outcome.dealt.long(), *before.T)
    return (chance[*rules, 1 - outcome.dealt.long(), *after.T] - chance[start]) * scale[start]


@cache
def win_tables(device: torch.device) -> tuple[Tensor, Tensor]:
    """`_winning_chances` by `makers_lose` and lone march points less one."""
    tables = [
        [
            _winning_chances(Rules(euchre_penalty=penalty, lone_march_points=march + 1))
            for march in range(MAX_LONE_MARCH_POINTS)
        ]
        for penalty in ("defenders_gain", "makers_lose")
    ]
    chance, scale = torch.tensor(np.array(tables), dtype=torch.float32, device=device).unbind(2)
    return chance, scale


def _winning_chances(rules: Rules) -> tuple[Array, Array]:
    """The chance of winning, and points per unit of it, by (we deal, we need, they need).

    It is what follows if every hand ends as often each way as between heuristics.
    """
    results, shares = _hand_results(rules)
    needs = np.arange(_MOST_NEEDED + 1)
    dealing = np.arange(2)[:, None, None, None]
    paid = np.stack([results[:, ::-1], results])[..., None, None]  # [we deal, result, side, 1, 1]
    we_need = np.clip(needs[:, None] - paid[:, :, US], 0, _MOST_NEEDED)
    they_need = np.clip(needs - paid[:, :, THEM], 0, _MOST_NEEDED)
    chance = np.full((2, len(needs), len(needs)), 0.5)
    for _ in range(_SWEEPS):
        chance[:, 0, :], chance[:, :, 0] = 1, 0
        following = chance[1 - dealing, we_need, they_need]
        chance[:, 1:, 1:] = np.einsum("r,drij->dij", shares, following)[:, 1:, 1:]
    variance = np.einsum("r,drij->dij", shares, (following - chance[:, None]) ** 2)
    points_variance = np.cov(results[:, US] - results[:, THEM], aweights=shares, ddof=0)
    return chance, np.sqrt(points_variance / np.maximum(variance, 1e-12))


def _hand_results(rules: Rules) -> tuple[Array, Array]:
    """The ways a hand ends, as points for the dealer's team and the other, and their shares."""
    states = new_tables(0, np.arange(_SAMPLE_HANDS), rules)
    Lineup([Bot("heuristic")]).play(states, np.zeros((len(states), SEATS), np.int8))
    views = states["current"]
    sides = (views["dealer"][:, None] + np.arange(TEAMS)) % TEAMS
    paid = np.take_along_axis(views["points"], sides, 1)
    results, counts = np.unique(paid.view(np.int64), return_counts=True)  # a pair as one number
    return results.view(np.int32).reshape(-1, TEAMS), counts / len(states)
