"""Train RLlib's PPO in one seat, with RLlib's action-masking module. It needs the `examples` extra.

    python examples/rllib_ppo.py [ITERATIONS]

An episode is one hand, and its reward is the team's net points.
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


def as_floats(observation: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {key: array.astype(np.float32) for key, array in observation.items()}


def make_env(_config: dict) -> gymnasium.Env:
    env = gymnasium.make(
        "euchre_agents:Euchre-v0",
        opponents="novice",
        episode="hand",
        suits="relative",  # Suits are ordered from trump, so that all four share what is learned.
        # The masking module expects a dict with the keys "observations" and "action_mask".
        mask_in_observation=True,
        observation_key="observations",
    )
    # The environment gives int8, and RLlib's networks take floats.
    float_spaces = {
        key: gymnasium.spaces.Box(0, 1, space.shape) for key, space in env.observation_space.items()
    }
    return TransformObservation(env, as_floats, gymnasium.spaces.Dict(float_spaces))


def main(iterations: int) -> None:
    ray.init(address="local", include_dashboard=False, _node_ip_address="127.0.0.1")
    register_env("euchre", make_env)
    module_spec = RLModuleSpec(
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
        .rl_module(rl_module_spec=module_spec)
        .debugging(seed=0)
        .build_algo()
    )
    for iteration in range(iterations):
        metrics = algorithm.train()
        mean_return = metrics["env_runners"]["episode_return_mean"]
        print(f"iteration {iteration}: {mean_return:+z.2f} points a hand")

    def greedy_policy(observations: np.ndarray, masks: np.ndarray) -> torch.Tensor:
        inputs = {
            "observations": torch.tensor(observations).float(),
            "action_mask": torch.tensor(masks).float(),
        }
        outputs = algorithm.get_module().forward_inference({"obs": inputs})
        logits = outputs["action_dist_inputs"]
        return logits.argmax(dim=1)

    agent = PolicyAgent(greedy_policy, suits="relative", name="rllib")
    print(evaluate(agent, "random", games=1000))
    algorithm.stop()
    ray.shutdown()


if __name__ == "__main__":
    main(iterations=int(sys.argv[1]) if len(sys.argv) > 1 else 60)
