"""The reward that a run learns from: a built-in one, or a user's."""

import torch
from torch import Tensor

from euchre_agents.loading import load_object
from euchre_agents.network.outcomes import Outcome, Reward, points, win
from euchre_env.errors import EuchreError

__all__ = ["BUILT_IN_REWARDS", "Outcome", "load_reward"]

BUILT_IN_REWARDS: dict[str, Reward] = {"win": win, "points": points}


def load_reward(spec: str) -> Reward:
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
