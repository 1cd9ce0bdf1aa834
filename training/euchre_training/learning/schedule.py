"""The schedules of the learning rate and of the warm start."""

from euchre_training.config import TrainConfig
from euchre_training.runs.budget import fraction_spent
from euchre_training.runs.progress import Progress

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


def is_warm_start(config: TrainConfig, progress: Progress, hands: int) -> bool:
    """Whether the round that begins after so many `hands` belongs to the warm start."""
    spent = fraction_spent(config, hands, progress.seconds, progress.cpu_seconds)
    return hands < config.init_hands and spent < config.init_share
