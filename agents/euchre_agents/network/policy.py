"""How a network's estimates become a policy: greedy, or a softmax (Boltzmann) policy.

The compiled pass, the torch path and `probabilities` all use these functions, so they agree. Each
takes one view's `scores` and `points`, whose first `count` slots hold the actions to choose among.
They allocate nothing, and so also run on a GPU.
"""

import math

from euchre_env._support.jit import inlined, jitable
from euchre_env.core.rng import uniform
from euchre_env.core.state import Array

# Every other action's advantage is at least this many points below that of the greedy action, so
# that the highest advantage always identifies it.
MIN_ACTION_GAP = 1e-4
_SAMPLE_ACTION = 8  # This is a counter of the view's seed. The trainer has those from 0 to 7.


@inlined
def greedy_slot(scores: Array, count: int) -> int:
    """The first slot with the highest score."""
    best = 0
    for slot in range(1, count):
        if scores[slot] > scores[best]:
            best = slot
    return best


@inlined
def advantage(points: Array, slot: int, greedy: int) -> float:
    """The value of a slot's action less that of the greedy one, in points."""
    if slot == greedy:
        return 0.0
    return min(points[slot] - points[greedy], -MIN_ACTION_GAP)


@inlined
def softmax_weight(points: Array, slot: int, greedy: int, temperature: float) -> float:
    """A slot's unnormalised probability. It cannot overflow, as no advantage is above 0."""
    return math.exp(advantage(points, slot, greedy) / temperature)


@jitable
def sample_slot(scores: Array, points: Array, count: int, temperature: float, seed: int) -> int:
    """Sample from the softmax of `advantages / temperature` by inverse transform."""
    greedy = greedy_slot(scores, count)
    total = 0.0
    for slot in range(count):
        total += softmax_weight(points, slot, greedy, temperature)

    threshold = uniform(seed, _SAMPLE_ACTION) * total
    cumulative = 0.0
    for slot in range(count):
        cumulative += softmax_weight(points, slot, greedy, temperature)
        if threshold < cumulative:
            return slot
    return greedy  # Only estimates that are not finite lead here.
