"""The Gymnasium spaces that the environments share."""

import numpy as np
from gymnasium.spaces import Box, Dict

from euchre_env.core.actions import ACTIONS
from euchre_env.observation import OBSERVATION_SIZE


def bits_space(size: int) -> Box:
    return Box(0, 1, (size,), np.int8)


def masked_observation_space(key: str = "observation") -> Dict:
    return Dict({key: bits_space(OBSERVATION_SIZE), "action_mask": bits_space(ACTIONS)})
