"""Train Stable-Baselines3's MaskablePPO in one seat, for a set time. It needs the `sb3` extra.

    python examples/maskable_ppo.py [MINUTES]

An episode is one hand, and its reward is the team's net points.
"""

import sys
import time

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor
from torch import nn

from euchre_agents import PolicyAgent
from euchre_agents.envs.sb3 import EuchreVecEnv
from euchre_evaluation import evaluate

TABLES = 512  # the number of parallel environments
LEARNING_RATE = 2e-3  # It falls linearly to zero.


def main(minutes: float) -> None:
    seconds = 60 * minutes
    deadline = time.monotonic() + seconds

    def fraction_left() -> float:
        return max(deadline - time.monotonic(), 0) / seconds

    def learning_rate(_progress_in_steps: float) -> float:
        return LEARNING_RATE * fraction_left()

    def keep_training(_locals: dict, _globals: dict) -> bool:
        return fraction_left() > 0

    env = EuchreVecEnv(
        TABLES,
        partner="heuristic",
        opponents="novice",
        episode="hand",
        suits="relative",  # Suits are ordered from trump, so that all four share what is learned.
    )
    model = MaskablePPO(
        "MlpPolicy",
        VecMonitor(env),
        n_steps=16,
        batch_size=1024,
        n_epochs=2,
        gamma=1.0,
        gae_lambda=0.8,
        ent_coef=0.03,
        learning_rate=learning_rate,
        policy_kwargs={"net_arch": [128, 128], "activation_fn": nn.ReLU},
        stats_window_size=10_000,
        seed=0,
        verbose=1,
    )
    # The callback ends the training long before this many steps.
    model.learn(total_timesteps=10**9, callback=keep_training, log_interval=50)

    def greedy_policy(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        actions, _ = model.predict(observations, action_masks=masks, deterministic=True)
        return actions

    agent = PolicyAgent(greedy_policy, suits="relative", name="maskable-ppo")
    print(evaluate(agent, "random-cards", games=2000))


if __name__ == "__main__":
    main(minutes=float(sys.argv[1]) if len(sys.argv) > 1 else 4.8)
