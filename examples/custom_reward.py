"""A reward of your own, for the built-in trainer.

    euchre train --out runs/timid --reward examples/custom_reward.py:timid
    euchre stats runs/timid

A team that calls trump and then takes fewer than three tricks is "euchred". This reward adds a
penalty for that, so the agent learns to call less often.
"""

from torch import Tensor

from euchre_training import THEM, US, Outcome

TRICKS_NEEDED = 3
PENALTY = 2.0  # in points


def timid(outcome: Outcome) -> Tensor:
    """`[hands]`: the reward of the team `US` for each finished hand."""
    net_points = outcome.points[:, US] - outcome.points[:, THEM]
    euchred = outcome.made_trump[:, US] & (outcome.tricks[:, US] < TRICKS_NEEDED)
    return net_points - PENALTY * euchred.float()
