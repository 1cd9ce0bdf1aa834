"""How a network's estimates become a policy: greedy, or a softmax (Boltzmann) policy.

Compiled networks, torch networks and `probabilities` all use these functions, so they agree.
They allocate nothing, and so also run on a GPU.

A slot is an index into one view's list of the `count` actions to choose among. For each slot,
`scores` ranks the action, and `points` estimates its value.
"""

import math

from euchre_env._support.jit import inlined, jitable
from euchre_env.core.rng import uniform
from euchre_env.core.state import Array

# The greedy action's advantage is 0, and all others are at least this many points lower. So the
# highest advantage always identifies the greedy action.
MIN_ACTION_GAP = 1e-4
# A random number is a hash of the view's seed and a counter. Counters 0 to 7 are for the trainer.
SAMPLE_ACTION_COUNTER = 8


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
def _softmax_weight(points: Array, slot: int, greedy: int, temperature: float) -> float:
    """A slot's unnormalised probability. It cannot overflow, as no advantage is above 0."""
    return math.exp(advantage(points, slot, greedy) / temperature)


@jitable
def sample_slot(scores: Array, points: Array, count: int, temperature: float, seed: int) -> int:
    """Sample from the softmax of `advantages / temperature` by inverting its CDF.

    Unlike `softmax`, it needs no array for the probabilities, which a GPU could not allocate.
    """
    greedy = greedy_slot(scores, count)
    total = 0.0
    for slot in range(count):
        total += _softmax_weight(points, slot, greedy, temperature)

    threshold = uniform(seed, SAMPLE_ACTION_COUNTER) * total
    cumulative = 0.0
    for slot in range(count):
        cumulative += _softmax_weight(points, slot, greedy, temperature)
        if threshold < cumulative:
            return slot
    return greedy  # Only estimates that are not finite lead here.
