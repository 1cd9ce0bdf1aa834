"""RLlib's PPO with its own action-masking module. Needs `ray[rllib]`.

python examples/rllib_ppo.py [ITERATIONS]
"""

import sys

import gymnasium
import numpy as np
import ray
import torch
from gymnasium.wrappers import TransformObservation
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune import register_env

from euchre_agents import PolicyAgent
from euchre_evaluation import evaluate


def make_env(_config) -> gymnasium.Env:
    env = gymnasium.make(
        "euchre_agents:Euchre-v0",
        opponents="novice",
        episode="hand",
        suits="relative",
        mask_in_observation=True,
        observation_key="observations",
    )
    # RLlib's networks take floats.
    boxes = {
        key: gymnasium.spaces.Box(0, 1, box.shape) for key, box in env.observation_space.items()
    }
    return TransformObservation(
        env,
        lambda seen: {key: part.astype(np.float32) for key, part in seen.items()},
        gymnasium.spaces.Dict(boxes),
    )


def main(iterations: int) -> None:
    ray.init(address="local", include_dashboard=False, _node_ip_address="127.0.0.1")
    register_env("euchre", make_env)
    module = RLModuleSpec(
        ActionMaskingTorchRLModule,
        model_config={"fcnet_hiddens": [128, 128], "fcnet_activation": "relu"},
    )
    algorithm = (
        PPOConfig()
        .environment("euchre")
        .env_runners(num_env_runners=0, num_envs_per_env_runner=32)
        .training(lr=1e-3, gamma=1.0, lambda_=0.8, entropy_coeff=0.03)
        .training(num_epochs=2, minibatch_size=512)
        .reporting(metrics_num_episodes_for_smoothing=1000)
        .rl_module(rl_module_spec=module)
        .debugging(seed=0)
        .build_algo()
    )
    for iteration in range(iterations):
        returns = algorithm.train()["env_runners"]["episode_return_mean"]
        print(f"iteration {iteration}: {returns:+.2f} points a hand")

    def policy(observations, masks):
        seen = {"observations": observations, "action_mask": masks}
        batch = {"obs": {key: torch.tensor(part).float() for key, part in seen.items()}}
        return algorithm.get_module().forward_inference(batch)["action_dist_inputs"].argmax(1)

    print(evaluate(PolicyAgent(policy, suits="relative", name="rllib"), "random", games=1000))
    algorithm.stop()
    ray.shutdown()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
