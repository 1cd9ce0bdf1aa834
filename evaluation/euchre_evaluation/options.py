"""What each legal action is worth from one seat's view, with intervals."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from euchre_agents.search.lookahead import Lookahead
from euchre_env.actions import ACTION_NAMES
from euchre_env.engine import TRICKS_TO_MAKE
from euchre_env.state import NONE, TEAMS, TRICKS
from euchre_env.view import Views
from euchre_evaluation.intervals import UPPER_QUANTILE, Interval


@dataclass(frozen=True)
class Option:
    action: str
    points: float  # the team's expected gain on the other in this hand
    points_ci: Interval
    cost: float  # against the best option, on the same deals
    cost_ci: Interval
    march: float  # the chance that the team makes trump and takes every trick
    euchre: float  # the chance that it makes trump and is euchred


def weigh_options(
    lookahead: Lookahead, views: Views, deals: int, seed: int, care: int = 1
) -> list[Option]:
    """The options in the first of `views`, the best first."""
    trial = lookahead.try_actions(views.records, deals, seed, care=care)
    rewards, quantile = trial.points, float(ndtri(UPPER_QUANTILE))
    points, points_error = trial.mean(rewards)
    cost, cost_error = trial.mean(rewards[points.argmax()] - rewards)
    team, maker, tricks = trial.stakes.team, trial.ends["maker"], trial.ends["tricks_won"]
    making = (maker != NONE) & (maker % TEAMS == team)
    march = (making & (tricks[..., team] == TRICKS)) @ trial.weights
    euchre = (making & (tricks[..., 1 - team] >= TRICKS_TO_MAKE)) @ trial.weights

    def interval(mean: float, error: float) -> Interval:
        return float(mean - quantile * error), float(mean + quantile * error)

    return [
        Option(
            action=ACTION_NAMES[trial.actions[row]],
            points=float(points[row]),
            points_ci=interval(points[row], points_error[row]),
            cost=max(float(cost[row]), 0.0),
            cost_ci=interval(cost[row], cost_error[row]),
            march=float(march[row]),
            euchre=float(euchre[row]),
        )
        for row in np.argsort(-points, kind="stable")
    ]
