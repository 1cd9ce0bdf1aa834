"""Stable-Baselines3's MaskablePPO. Needs the `sb3` extra.

python examples/maskable_ppo.py [MINUTES]
"""

import sys
import time

from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor
from torch import nn

from euchre_agents import PolicyAgent
from euchre_agents.envs.sb3 import EuchreVecEnv
from euchre_evaluation import evaluate


def main(minutes: float) -> None:
    deadline = time.monotonic() + 60 * minutes

    def share_left() -> float:
        return max(deadline - time.monotonic(), 0) / (60 * minutes)

    env = EuchreVecEnv(
        512, partner="heuristic", opponents="novice", episode="hand", suits="relative"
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
        learning_rate=lambda _: 2e-3 * share_left(),
        policy_kwargs={"net_arch": [128, 128], "activation_fn": nn.ReLU},
        stats_window_size=10_000,
        seed=0,
        verbose=1,
    )
    model.learn(10**9, callback=lambda *_: share_left() > 0, log_interval=50)

    def policy(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    print(evaluate(PolicyAgent(policy, suits="relative"), "random-cards", games=2000))


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 4.8)
