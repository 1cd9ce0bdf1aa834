"""Fits the bot `club` to the statistics of a club's players: `python -m benchmarks.fit_club`.

It prints the content of `club.json`. There are five unknowns, and each is an offset that is added
to one group of the heuristic's bidding thresholds. The method is a trust-region fit: linearize the
self-play statistics by central differences, and take the best step within a shrinking radius.
"""

import json

import numpy as np
from scipy.optimize import minimize

from euchre_agents.bots.bot import Bot
from euchre_agents.bots.parameters import load_parameters
from euchre_env.core.state import Array
from euchre_evaluation import table_stats
from euchre_evaluation.stats import FIGURES

# A threshold belongs to the group that has a prefix of its name.
THRESHOLD_GROUPS = (
    ("order.first", "order.third"),
    ("order.second",),
    ("order.dealer",),
    ("call_next.", "call_reverse."),
    ("order_alone.", "call_alone."),
)
# At these offsets everyone passes in some deals, so the fraction of such deals has a gradient.
INITIAL_OFFSETS = (0, 0, 0, 60, 0)
TRUST_RADII = (30, 30, 20, 10, 10, 5)  # Each iteration may move an offset this far.
DIFFERENCE_STEP = 12
STEP_PENALTY = 0.003
GAMES = 10_000
SEED = 0

# An error of this size in a fraction weighs as much as one of that size in the hands per game.
FRACTION_SCALE = 0.03
HANDS_PER_GAME_SCALE = 0.4

HEURISTIC_PARAMETERS = load_parameters()


def shifted_thresholds(offsets: Array) -> dict[str, int]:
    """Return the heuristic's thresholds in the groups, each moved by its group's offset."""
    thresholds = {}
    for prefixes, offset in zip(THRESHOLD_GROUPS, offsets, strict=True):
        for name, value in HEURISTIC_PARAMETERS.items():
            if name.startswith(prefixes):
                thresholds[name] = value + round(offset)
    return thresholds


def residuals(offsets: Array) -> Array:
    """Return the scaled gaps `[figures]` between the bot's self-play statistics and the club's."""
    bot = Bot("club", HEURISTIC_PARAMETERS | shifted_thresholds(offsets))
    measured = table_stats(bot, GAMES, seed=SEED).figures
    gaps = []
    for name, figure in FIGURES.items():
        scale = HANDS_PER_GAME_SCALE if figure.per == "games" else FRACTION_SCALE
        gaps.append((measured[name].value - figure.club_table) / scale)
    return np.array(gaps)


def residual_jacobian(offsets: Array) -> Array:
    """Estimate the residuals' derivatives `[figures, groups]` by central differences."""
    steps = DIFFERENCE_STEP * np.eye(len(offsets))
    differences = [residuals(offsets + step) - residuals(offsets - step) for step in steps]
    return np.transpose(differences) / 2 / DIFFERENCE_STEP


def trust_region_step(offsets: Array, radius: float) -> Array:
    """Return the offsets within `radius` that are best if the residuals are linear nearby."""
    current = residuals(offsets)
    jacobian = residual_jacobian(offsets)

    def loss(unit_step: Array) -> float:
        predicted = current + jacobian @ unit_step * radius
        # The 4-norm gives most of the weight to the worst residuals.
        return np.linalg.norm(predicted, 4) + STEP_PENALTY * unit_step @ unit_step

    best = minimize(loss, np.zeros(len(offsets)), bounds=[(-1, 1)] * len(offsets))
    return offsets + radius * best.x


def main() -> None:
    offsets = np.array(INITIAL_OFFSETS)
    for radius in TRUST_RADII:
        offsets = trust_region_step(offsets, radius)
    print(json.dumps(shifted_thresholds(offsets), indent=2))


if __name__ == "__main__":
    main()
