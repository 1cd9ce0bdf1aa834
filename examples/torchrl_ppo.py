"""TorchRL on the PettingZoo environment: one network learns in all four seats. Needs `torchrl`.

python examples/torchrl_ppo.py [UPDATES]
"""

import sys

import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

from euchre_agents import PolicyAgent
from euchre_env import ACTION_NAMES, OBSERVATION_SIZE, euchre_v0
from euchre_evaluation import evaluate

STEPS = 1000  # for each update


class Network(MLP):
    def __init__(self, outputs: int) -> None:
        super().__init__(OBSERVATION_SIZE, outputs, num_cells=[128], activation_class=nn.ReLU)

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        return super().forward(observation.float())


def decisions(rollout):
    """The moves of the seats that were to act, each with what its hand paid that seat."""
    ends = rollout["next", "done"][:, 0].nonzero()[:, 0]
    players = rollout["players"][: ends[-1] + 1]
    end_of_hand = ends[torch.searchsorted(ends, torch.arange(len(players)))]
    players["value_target"] = rollout["next", "players", "reward"][end_of_hand]
    return players[players["mask"]]


def main(updates: int) -> None:
    torch.manual_seed(0)
    game = euchre_v0.env(episode="hand", suits="relative")
    groups = {"players": game.possible_agents}
    env = PettingZooWrapper(game, use_mask=True, group_map=groups, seed=0)
    seen, logits = [("observation", "observation")], Network(len(ACTION_NAMES))
    actor = ProbabilisticActor(
        TensorDictModule(logits, seen, ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(Network(1), seen, ["state_value"])
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.05)
    optimizer = torch.optim.Adam(ppo.parameters(), 2e-3)

    def policy(observations, masks, seeds):
        """It samples, as in training: with so few hands, its favourite action jumps about."""
        mask = torch.tensor(masks).bool()
        chances = logits(torch.tensor(observations)).masked_fill(~mask, -torch.inf).softmax(1)
        totals = chances.double().cumsum(1)
        return (totals <= torch.tensor(seeds)[:, None].double() / 2**31 * totals[:, -1:]).sum(1)

    agent = PolicyAgent(policy, suits="relative", name="torchrl")
    act = TensorDictModule(actor, ["players"], ["players"])
    for update in range(updates):
        with torch.no_grad():
            batch = decisions(env.rollout(STEPS, act, break_when_any_done=False))
            batch["advantage"] = batch["value_target"] - critic(batch)["state_value"]
        for _ in range(4):
            losses = ppo(batch)
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
        if update % 10 == 0:
            print(evaluate(agent, "random", hands=2000))
    print(evaluate(agent, "random", games=1000))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
