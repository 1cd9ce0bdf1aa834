"""What changes in the course of a run."""

from euchre_training.config import TrainConfig

_WARM_UP_STEPS = 40
_STEADY_STEPS = 20_000


def learning_rate(config: TrainConfig, share_done: float, steps: int, since_start: int) -> float:
    """It rises after each start or resume, eases off in a long run, and ends in a line to zero."""
    rising = min(1.0, since_start / _WARM_UP_STEPS)
    easing = min(1.0, (_STEADY_STEPS / steps) ** 0.5)
    ending = min(1.0, (1 - share_done) / config.decay_share) if config.decay_share else 1.0
    return config.learning_rate * rising * easing * ending
