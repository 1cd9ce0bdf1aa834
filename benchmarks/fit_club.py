"""Fits `club`'s thresholds to the club table's figures: `python -m benchmarks.fit_club`.

It prints `club.json`. Each unknown moves one group of the heuristic's thresholds.
"""

import json
from functools import reduce

import numpy as np
from scipy.optimize import minimize

from euchre_agents.bots.bot import Bot
from euchre_agents.bots.style import load_parameters
from euchre_evaluation import table_stats
from euchre_evaluation.matches.stats import FIGURES

GROUPS = (
    ("order.first", "order.third"),
    ("order.second",),
    ("order.dealer",),
    ("call_next.", "call_reverse."),
    ("order_alone.", "call_alone."),
)
START = (0, 0, 0, 60, 0)  # where some deals are thrown in, so that their share has a slope
GAMES, SEED, STEP = 10_000, 0, 12
REACHES = (30, 30, 20, 10, 10, 5)  # how far each pass may move a threshold
SHARE_UNIT, HANDS_UNIT = 0.03, 0.4  # misses that count alike
HEURISTIC = load_parameters()


def thresholds(moves):
    return {
        name: value + round(move)
        for group, move in zip(GROUPS, moves, strict=True)
        for name, value in HEURISTIC.items()
        if name.startswith(group)
    }


def misses(moves):
    found = table_stats(Bot("club", HEURISTIC | thresholds(moves)), GAMES, seed=SEED).figures
    return np.array(
        [
            (found[name].value - figure.club_table)
            / (HANDS_UNIT if figure.per == "games" else SHARE_UNIT)
            for name, figure in FIGURES.items()
        ]
    )


def improved(moves, reach):
    """The step that makes the worst misses least, if the figures are linear nearby."""
    steps, now = STEP * np.eye(len(moves)), misses(moves)
    slopes = (
        np.transpose([misses(moves + step) - misses(moves - step) for step in steps]) / 2 / STEP
    )
    best = minimize(
        lambda step: np.linalg.norm(now + slopes @ step * reach, 4) + 0.003 * step @ step,
        np.zeros(len(moves)),
        bounds=[(-1, 1)] * len(moves),
    )
    return moves + reach * best.x


print(json.dumps(thresholds(reduce(improved, REACHES, np.array(START))), indent=2))
