"""The Gymnasium spaces that the environments share."""

import numpy as np
from gymnasium.spaces import Box, Dict

from euchre_env.core.actions import ACTIONS
from euchre_env.observation import OBSERVATION_SIZE


def binary_space(size: int) -> Box:
    """Build the space of int8 vectors of `size` zeros and ones."""
    return Box(0, 1, (size,), np.int8)


def masked_observation_space(key: str = "observation") -> Dict:
    """Build the space of dicts that hold an observation under `key`, and its `action_mask`."""
    return Dict({key: binary_space(OBSERVATION_SIZE), "action_mask": binary_space(ACTIONS)})
