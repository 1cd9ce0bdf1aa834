"""Your own reward: a player who hates being euchred, and so calls less.

euchre train --out runs/timid --reward examples/custom_reward.py:timid
euchre stats runs/timid
"""

from torch import Tensor

from euchre_training import THEM, US, Outcome


def timid(outcome: Outcome) -> Tensor:
    """One number for each finished hand, for the team that `outcome` is seen by."""
    euchred = outcome.made_trump[:, US] & (outcome.tricks[:, US] < 3)
    return outcome.points[:, US] - outcome.points[:, THEM] - 2.0 * euchred
