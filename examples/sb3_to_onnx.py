"""Turn a Stable-Baselines3 policy into an ONNX agent. It needs the `sb3` and `onnx` extras.

    python examples/sb3_to_onnx.py [STEPS]
    euchre benchmark sb3-policy.onnx

For a model that you have saved, pass `MaskablePPO.load(PATH)` to `export_policy`. The training here
is brief, and maskable_ppo.py has settings for a stronger agent.
"""

import sys

import torch
from sb3_contrib import MaskablePPO
from torch import nn

from euchre_agents.envs.sb3 import EuchreVecEnv
from euchre_evaluation import evaluate

OUT = "sb3-policy.onnx"
SUITS = "relative"  # An environment that is not given this option uses "absolute".


def train(steps: int) -> MaskablePPO:
    env = EuchreVecEnv(64, episode="hand", suits=SUITS)
    model = MaskablePPO("MlpPolicy", env, n_steps=16, batch_size=256, n_epochs=2, gamma=1.0, seed=0)
    return model.learn(steps)


def export_policy(model: MaskablePPO, path: str, suits: str) -> None:
    """Write an `MlpPolicy` that was trained with these `suits`, and without `VecNormalize`."""
    # The actor maps observations to logits. It needs no action mask, since the agent applies that.
    policy = model.policy
    actor = nn.Sequential(
        policy.pi_features_extractor, policy.mlp_extractor.policy_net, policy.action_net
    )
    observations = torch.zeros(2, *model.observation_space.shape, device=model.device)
    program = torch.onnx.export(
        actor.eval(),
        (observations,),
        input_names=["observation"],
        output_names=["logits"],
        dynamic_shapes=({0: "batch"},),
        dynamo=True,
        verbose=False,
    )
    # The agent encodes positions by this key. With the wrong value it plays legally, but badly.
    program.model.metadata_props["suits"] = suits
    program.save(path, external_data=False)


def main(steps: int) -> None:
    model = train(steps)
    export_policy(model, OUT, SUITS)

    # The file's path is an agent, which plays as `model.predict` does with `deterministic=True`.
    print(evaluate(OUT, "random-cards", hands=2000))
    # With @1 it samples its actions, as the policy did in training.
    print(evaluate(f"{OUT}@1", "random-cards", hands=2000))


if __name__ == "__main__":
    main(steps=int(sys.argv[1]) if len(sys.argv) > 1 else 200_000)
