"""The schedule of the learning rate."""

from euchre_training.config import TrainConfig

_WARMUP_STEPS = 40
_CONSTANT_STEPS = 20_000  # The inverse square root decay begins after this many steps.


def learning_rate_factor(config: TrainConfig, done: float, steps: int, since_start: int) -> float:
    """Return the product of a linear warmup, an inverse square root decay and a linear decay.

    `done` is the fraction of the budget that is spent. `steps` counts the gradient steps of the
    whole run, and `since_start` those since it was started or last resumed.
    """
    warmup = min(1.0, since_start / _WARMUP_STEPS)
    inverse_sqrt_decay = min(1.0, (_CONSTANT_STEPS / steps) ** 0.5)
    linear_decay = min(1.0, (1 - done) / config.decay_share) if config.decay_share else 1.0
    return warmup * inverse_sqrt_decay * linear_decay
