"""The value of each legal action from one seat's view, with intervals."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from euchre_agents.candidates import candidates
from euchre_agents.search.lookahead import Lookahead
from euchre_env._support.bits import has
from euchre_env.core.actions import ACTION_NAMES
from euchre_env.core.engine import TRICKS_TO_MAKE
from euchre_env.core.state import NONE, TEAMS, TRICKS, Array
from euchre_env.view import Views
from euchre_evaluation.matches.intervals import UPPER_QUANTILE, Estimate, Interval

_DIGITS = 10  # what differs beyond these is rounding


@dataclass(frozen=True)
class Option:
    """What one action leads to. Each `_ci` is a 95% interval."""

    action: str
    win_chance: float  # the team's, of winning the game
    win_chance_ci: Interval
    win_cost: float  # against the best option, on the same worlds
    win_cost_ci: Interval
    points: float  # the team's expected gain on the other in this hand
    points_ci: Interval
    cost: float  # in points, against the best option; below 0 where that gives up points to win
    cost_ci: Interval
    march: float  # the chance that the team makes trump and takes every trick
    euchre: float  # the chance that it makes trump and is euchred


def weigh_options(
    lookahead: Lookahead, views: Views, worlds: int, seed: int, oversampling: int = 1
) -> list[Option]:
    """The options in the first of `views`, the one likeliest to win the game first."""
    trial = lookahead.try_actions(views.records, worlds, seed, oversampling=oversampling)
    chances, points = trial.win_chances, trial.points
    sensible = [has(candidates(views.records[0]), action) for action in trial.actions]
    # Among options that win equally often, candidates come first, and then more points.
    order = np.lexsort(
        (-trial.mean(points)[0], ~np.array(sensible), -trial.mean(chances)[0].round(_DIGITS))
    )
    team, maker, tricks = trial.stakes.team, trial.ends["maker"], trial.ends["tricks_won"]
    making = (maker != NONE) & (maker % TEAMS == team)
    march = (making & (tricks[..., team] == TRICKS)) @ trial.weights
    euchre = (making & (tricks[..., 1 - team] >= TRICKS_TO_MAKE)) @ trial.weights

    def estimate(values: Array) -> Estimate:
        mean, error = (round(float(figure), _DIGITS) for figure in trial.mean(values))
        margin = float(ndtri(UPPER_QUANTILE)) * error
        return Estimate(mean, (mean - margin, mean + margin))

    return [
        Option(
            ACTION_NAMES[trial.actions[row]],
            *estimate(chances[row]).within(0, 1),
            *estimate(chances[order[0]] - chances[row]),
            *estimate(points[row]),
            *estimate(points[order[0]] - points[row]),
            march=float(march[row]),
            euchre=float(euchre[row]),
        )
        for row in order
    ]
