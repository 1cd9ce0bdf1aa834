"""The one judge behind hints, verdicts, advice, charts and reviews."""

import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.candidates import candidates_of, lowest_equivalent
from euchre_agents.search.lookahead import Lookahead, Trial
from euchre_env._support.bits import to_list
from euchre_env.core.actions import ACTION_NAMES
from euchre_env.core.engine import EUCHRE_POINTS, TRICKS_TO_MAKE
from euchre_env.core.rng import checked_seed, child_seed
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
    deals: int  # that it was played out on


class Judge:
    """Weighs a position's options on `deals` likely deals, which `network` plays out.

    Those deals follow from `seed` and the position alone, so a position always gets one verdict.
    """

    def __init__(self, network: Agent, deals: int = DEFAULT_DEALS, seed: int = 0) -> None:
        self.lookahead, self.deals, self.seed = Lookahead(network), deals, checked_seed(seed)

    def weigh(self, views: Views, threads: int = 1, margin: float = 0) -> list[Option]:
        """The options in the first of `views`, the one likeliest to win the game first.

        An option is tried on no more deals than bring its points within `margin`.
        """
        require_turn(views[:1])
        groups: dict[int, list[int]] = {}
        for action in to_list(views.records["legal"][0]):
            groups.setdefault(lowest_equivalent(views.records, action), []).append(action)
        seed = child_seed(self.seed, zlib.crc32(repr(views[0].key).encode()))
        belief = self.lookahead.believe(views.records, self.deals, seed, threads)
        trial = self.lookahead.try_actions(belief, list(groups), threads, margin / Z)
        return build_options(trial, groups, candidates_of(views.records[:1])[0])


def build_options(trial: Trial, groups: Mapping[int, list[int]], sensible: Array) -> list[Option]:
    """`groups` has the actions that were tried, each with all those that it stands for."""
    chances, points, tried, scale = (
        trial.win_offsets,
        trial.points,
        list(groups),
        trial.equity.scale,
    )
    # The more nearly the game is decided, the smaller the chances that matter.
    win_digits = max(_DIGITS, 8 + int(math.log10(scale)))
    # Among options that win equally often, candidates come first, and then more points.
    order = np.lexsort(
        (-trial.mean(points)[0], ~sensible[tried], -trial.mean(chances)[0].round(win_digits))
    )

    def estimates(
        values: Array,
        swing: float,
        less: int | None = None,
        digits: int = _DIGITS,
        origin: float = 0,
    ) -> list[Estimate]:
        means, errors = trial.mean(values, less, swing)
        means, errors = np.round((origin + means, errors), digits) + 0.0  # never -0
        return list(map(Estimate.around, means.tolist(), (Z * errors).tolist()))

    swing = EUCHRE_POINTS
    wins, win_costs = (
        estimates(chances, swing / scale, digits=win_digits, origin=trial.equity.origin),
        estimates(-chances, swing / scale, order[0], win_digits),
    )
    gains, costs = estimates(points, swing), estimates(-points, swing, order[0])
    march, euchre = _endings(trial, trial.equity.team)
    they_march, they_euchre = _endings(trial, 1 - trial.equity.team)
    return [
        Option(
            action=ACTION_NAMES[action],
            win_chance=wins[row].value,
            win_chance_ci=wins[row].within(0, 1).ci,
            win_cost=win_costs[row].value,
            win_cost_ci=win_costs[row].ci,
            points=gains[row].value,
            points_ci=gains[row].ci,
            cost=costs[row].value,
            cost_ci=costs[row].ci,
            march=march[row],
            euchre=euchre[row],
            they_march=they_march[row],
            they_euchre=they_euchre[row],
            tied=win_costs[row].value
            < max(LEAST_MISTAKE / scale, CLEAR / Z * win_costs[row].margin),
            alike=[ACTION_NAMES[other] for other in groups[tried[row]] if other != action],
            deals=int(trial.tried[row]),
        )
        for row in order
        for action in sorted(groups[tried[row]], key=lambda action: action != tried[row])
    ]


def _endings(trial: Trial, team: int) -> tuple[list[float], list[float]]:
    """For each action, the chances that `team` makes trump and marches, or is euchred."""
    maker, tricks = trial.ends["maker"], trial.ends["tricks_won"]
    making = (maker != NONE) & (maker % TEAMS == team)
    march = trial.mean(making & (tricks[..., team] == TRICKS))[0]
    euchre = trial.mean(making & (tricks[..., 1 - team] >= TRICKS_TO_MAKE))[0]
    return march.round(_DIGITS).tolist(), euchre.round(_DIGITS).tolist()
