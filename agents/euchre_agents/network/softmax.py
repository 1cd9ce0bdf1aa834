"""The softmax over the actions that one view chooses among, for compiled code."""

import math

from euchre_env._support.jit import jitable
from euchre_env.core.state import Array


@jitable
def softmax(values: Array, temperature: float, out: Array) -> None:
    """Fill the start of `out` with the softmax of `values / temperature`. At 0 it is greedy."""
    best = values.argmax()
    total = 0.0
    for slot in range(len(values)):
        if temperature == 0:
            out[slot] = slot == best
        else:
            out[slot] = math.exp((values[slot] - values[best]) / temperature)
        total += out[slot]
    for slot in range(len(values)):
        out[slot] /= total
