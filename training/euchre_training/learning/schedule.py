"""What changes in the course of a run."""

from euchre_training.config import DEFAULT_MINUTES, TrainConfig

_WARM_UP_STEPS = 40
_STEADY_STEPS = 20_000


def learning_rate(config: TrainConfig, done: float, steps: int, since_start: int) -> float:
    """It rises after each start or resume, eases off in a long run, and ends in a line to zero."""
    rising = min(1.0, since_start / _WARM_UP_STEPS)
    easing = min(1.0, (_STEADY_STEPS / steps) ** 0.5)
    ending = min(1.0, (1 - done) / config.decay_share) if config.decay_share else 1.0
    return config.learning_rate * rising * easing * ending


def hands_in_round(config: TrainConfig, played: int, processes: int) -> int:
    """For each process. A round is cut to end at the limit, or at a snapshot."""
    room = config.hands_per_round * processes
    if config.hands:
        room = min(room, config.hands - played)
    if config.keep_every:
        room = min(room, config.keep_every - played % config.keep_every)
    return max(0, -(-room // processes))


def snapshot_due(config: TrainConfig, before: int, after: int) -> int | None:
    """The multiple of `keep_every` that a round from `before` to `after` hands has reached."""
    reached = after - after % config.keep_every if config.keep_every else 0
    return reached if reached > before else None


def is_warm_start(config: TrainConfig, hands: int, seconds: float) -> bool:
    return hands < config.init_hands and share_done(config, hands, seconds) < config.init_share


def share_done(config: TrainConfig, hands: int, seconds: float) -> float:
    minutes = config.minutes or (None if config.hands else DEFAULT_MINUTES)
    by_time = seconds / 60 / minutes if minutes else 0.0
    return min(1.0, max(by_time, hands / config.hands if config.hands else 0.0))
