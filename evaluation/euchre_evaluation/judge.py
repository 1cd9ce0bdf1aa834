"""The one judge behind hints, verdicts, advice, charts and reviews."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.candidates import candidates_of, lowest_alike
from euchre_agents.search.lookahead import Lookahead, Trial
from euchre_env._support.bits import to_list
from euchre_env.core.actions import ACTION_NAMES
from euchre_env.core.chance import checked_seed, child_seed
from euchre_env.core.engine import TRICKS_TO_MAKE
from euchre_env.core.state import NONE, TEAMS, TRICKS, Array
from euchre_env.view import Views
from euchre_evaluation.matches.intervals import Estimate, Interval, Z

DEFAULT_DEALS = 400
# A cost is a mistake from so many points and standard errors on. The best of several noisy
# figures looks better than it is, so this takes more than an interval that leaves out zero.
LEAST_MISTAKE, CLEAR = 0.02, 2.5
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
    they_march: float  # likewise for the other team
    they_euchre: float
    tied: bool  # with the best, within the noise; true of the best itself
    alike: list[str]  # the other cards that play just as this one does


class Judge:
    """Weighs a position's options on `deals` likely deals, which `network` plays out.

    Those deals follow from `seed` and the position alone, so a position always gets one verdict.
    """

    def __init__(self, network: Agent, deals: int = DEFAULT_DEALS, seed: int = 0) -> None:
        self.lookahead, self.deals, self.seed = Lookahead(network), deals, checked_seed(seed)

    def weigh(self, views: Views, threads: int = 1) -> list[Option]:
        """The options in the first of `views`, the one likeliest to win the game first."""
        require_turn(views[:1])
        groups: dict[int, list[int]] = {}
        for action in to_list(views.records["legal"][0]):
            groups.setdefault(lowest_alike(views.records, action), []).append(action)
        seed = child_seed(self.seed, zlib.crc32(repr(views[0].key).encode()))
        trial = self.lookahead.try_actions(views.records, list(groups), self.deals, seed, threads)
        return options_of(trial, groups, candidates_of(views.records[:1])[0])


def options_of(trial: Trial, groups: Mapping[int, list[int]], sensible: Array) -> list[Option]:
    """`groups` has the actions that were tried, each with all those that it stands for."""
    chances, points, tried = trial.win_chances, trial.points, list(groups)
    # Among options that win equally often, candidates come first, and then more points.
    order = np.lexsort(
        (-trial.mean(points)[0], ~sensible[tried], -trial.mean(chances)[0].round(_DIGITS))
    )
    lost, error = trial.mean((chances[order[0]] - chances) * trial.stakes.scale)
    # One more world that went otherwise, so that agreement among a few is not certainty.
    tied = lost < np.maximum(LEAST_MISTAKE, CLEAR * np.sqrt(error**2 + trial.noise.max()))
    march, euchre = _endings(trial, trial.stakes.team)
    they_march, they_euchre = _endings(trial, 1 - trial.stakes.team)

    def estimate(values: Array) -> Estimate:
        mean, error = (round(float(figure), _DIGITS) for figure in trial.mean(values))
        return Estimate.around(mean, Z * error)

    return [
        Option(
            ACTION_NAMES[action],
            *estimate(chances[row]).within(0, 1),
            *estimate(chances[order[0]] - chances[row]),
            *estimate(points[row]),
            *estimate(points[order[0]] - points[row]),
            march=march[row],
            euchre=euchre[row],
            they_march=they_march[row],
            they_euchre=they_euchre[row],
            tied=bool(tied[row]),
            alike=[ACTION_NAMES[other] for other in groups[tried[row]] if other != action],
        )
        for row in order
        for action in sorted(groups[tried[row]], key=lambda action: action != tried[row])
    ]


def _endings(trial: Trial, team: int) -> tuple[list[float], list[float]]:
    """For each action, the chances that `team` makes trump and marches, or is euchred."""
    maker, tricks = trial.ends["maker"], trial.ends["tricks_won"]
    making = (maker != NONE) & (maker % TEAMS == team)
    march = (making & (tricks[..., team] == TRICKS)) @ trial.weights
    euchre = (making & (tricks[..., 1 - team] >= TRICKS_TO_MAKE)) @ trial.weights
    return march.round(_DIGITS).tolist(), euchre.round(_DIGITS).tolist()
