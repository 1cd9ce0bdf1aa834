"""A run's budget of minutes or hands, and how it is cut into a warm start and rounds."""

import math

from euchre_training.config import DEFAULT_MINUTES, TrainConfig
from euchre_training.runs.progress import Progress


def fraction_spent(config: TrainConfig, hands: int, seconds: float, cpu_seconds: float) -> float:
    """Return the fraction of the budget that is spent, by whichever limit is nearer."""
    if config.clock == "cpu":
        seconds = cpu_seconds
    minutes = config.minutes
    if not minutes and not config.hands:
        minutes = DEFAULT_MINUTES
    by_time = seconds / 60 / minutes if minutes else 0.0
    by_hands = hands / config.hands if config.hands else 0.0
    return min(1.0, max(by_time, by_hands))


def is_warm_start(config: TrainConfig, progress: Progress, hands: int) -> bool:
    """Whether the round that begins after so many `hands` belongs to the warm start."""
    spent = fraction_spent(config, hands, progress.seconds, progress.cpu_seconds)
    return hands < config.init_hands and spent < config.init_share


def hands_in_round(config: TrainConfig, hands_before: int, rank_count: int) -> int:
    """Return the hands that each rank plays next. A round ends early at the limit or a snapshot."""
    hands = config.hands_per_round * rank_count
    if config.hands:
        until_limit = config.hands - hands_before
        hands = min(hands, until_limit)
    if config.keep_every:
        until_snapshot = config.keep_every - hands_before % config.keep_every
        hands = min(hands, until_snapshot)
    return max(0, math.ceil(hands / rank_count))


def snapshot_due(config: TrainConfig, hands_before: int, hands_after: int) -> int | None:
    """Return the multiple of `keep_every` that a round has just reached, if it has reached one."""
    if not config.keep_every:
        return None
    last_multiple = hands_after - hands_after % config.keep_every
    return last_multiple if last_multiple > hands_before else None


def is_part_finished(config: TrainConfig, fraction_before: float, fraction_after: float) -> bool:
    """Whether a round has just finished one of the `keep_count` equal parts of the budget."""
    parts = config.keep_count or 0
    return math.floor(fraction_after * parts) > math.floor(fraction_before * parts)
