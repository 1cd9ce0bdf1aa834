"""Unbiased subsampling by weight: priority sampling (Duffield, Lund and Thorup, 2007)."""

import numpy as np

from euchre_env.core.state import Array


def priority_sample(weights: Array, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Keep at most `count` rows: all those whose weight is above a threshold, and a random
    choice of the others, with chances in proportion to their weights.

    Returns the `[kept]` rows and their `[kept]` importance weights, which are at least 1. A sum
    over the kept rows of `weights * importance * value` is an unbiased estimate of the sum over
    all rows of `weights * value`.
    """
    if len(weights) <= count:
        return np.arange(len(weights)), np.ones(len(weights))
    priorities = weights / (1 - random.random(len(weights)))
    order = np.argpartition(-priorities, count)
    kept = order[:count]
    threshold = priorities[order[count]]  # the highest priority that was left out
    return kept, np.maximum(1, threshold / weights[kept])
