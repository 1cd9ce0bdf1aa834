"""Evaluates each legal action of a position by rollouts, and says which are clearly worse.

Hints, verdicts, advice, charts and reviews all come from here, so they agree with each other.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from euchre_agents.agent import Agent, require_turn
from euchre_agents.candidates import candidates_of, lowest_equivalent
from euchre_agents.rollout.lazy import LazyLineup
from euchre_agents.rollout.lineup import Lineup
from euchre_agents.search.lookahead import Lookahead
from euchre_agents.search.opponent_model import HEURISTIC_INDEX
from euchre_agents.search.position import Position
from euchre_agents.search.rollout_results import RolloutResults
from euchre_env._support.bits import to_list
from euchre_env.core.actions import ACTION_NAMES
from euchre_env.core.engine import EUCHRE_POINTS, TRICKS_TO_MAKE
from euchre_env.core.rng import checked_seed
from euchre_env.core.state import BID, NONE, TEAMS, TRICKS, Array
from euchre_env.view import Views
from euchre_evaluation.matches.decisions import position_seed
from euchre_evaluation.matches.intervals import Estimate, Interval, Z

DEFAULT_JUDGE = "builtin:champion"
DEFAULT_DEALS = 400
# A stand-in for the network saves time, and shifts a bid's value by about 0.03 points. It is used
# only where that is under half the standard error: for bids, and on up to this many deals.
_MOST_APPROXIMATE_DEALS = 500
# An option is a mistake if its chance of winning the game is below the best option's by at least
# both thresholds. The first is in points, and is converted by `MatchEquity.scale`. The second
# is stricter than a 95% interval, because the best of several noisy estimates is biased upwards.
_MISTAKE_POINTS = 0.02
_MISTAKE_STANDARD_ERRORS = 2.5
# Figures are rounded, so that floating-point noise does not tell equal options apart.
_DECIMALS = 10
_SIGNIFICANT_DIGITS = 8  # of the winning chance that one point is worth, however small that is


@dataclass(frozen=True)
class Option:
    """The estimated results of one action, for the team that takes it. A `_ci` is a 95% interval.

    A march is all five tricks. The team that makes trump is euchred if it takes fewer than three.
    For a pass, those chances come from the calls that are made later in the hand.
    """

    action: str
    win_chance: float  # the chance of winning the game
    win_chance_ci: Interval
    win_cost: float  # the best option's `win_chance` less this one's, on the same deals
    win_cost_ci: Interval
    points: float  # the expected points in this hand, less the other team's
    points_ci: Interval
    cost: float  # the best option's `points` less this one's; below 0 if this one scores more
    cost_ci: Interval
    march: float  # the chance that the team makes trump and marches
    euchre: float  # the chance that the team makes trump and is euchred
    they_march: float  # the chance that the other team makes trump and marches
    they_euchre: float  # the chance that the other team makes trump and is euchred
    tied: bool  # whether it is too close to the best option to be a mistake; true of the best
    alike: list[str]  # the other cards that are equivalent to this one
    deals: int  # the number of deals that it was rolled out on


class Evaluation(NamedTuple):
    """The options of one position, and the rollouts that they were estimated from."""

    views: Views  # the mover's one view
    options: list[Option]  # from the likeliest to win the game to the least
    results: RolloutResults
    rows: dict[str, int]  # each action's row in `results`
    lineup: Lineup  # the agents that played the rollouts


class Judge:
    """Evaluates a position's options on up to `deals` sampled deals.

    `network` plays the player's own seat in the rollouts, and the opponent model the others.
    The deals are drawn from the player's belief about the hidden cards. They depend only on `seed`
    and the position, so a position always gets the same verdict.
    """

    def __init__(self, network: Agent, deals: int = DEFAULT_DEALS, seed: int = 0) -> None:
        self.lookahead = Lookahead(network)
        self.deals = deals
        self.seed = checked_seed(seed)
        agents = self.lookahead.model.lineup.agents
        self._exact_lineup = LazyLineup(agents)
        self._quick_lineup = LazyLineup(agents, stand_in=HEURISTIC_INDEX)

    def evaluate(self, views: Views, threads: int = 1, margin: float = 0) -> Evaluation:
        """Evaluate the options of the mover, whose one view is in `views`.

        With a `margin`, an option's rollouts stop once its `points` are known to within ±`margin`.
        """
        require_turn(views)
        equivalents: dict[int, list[int]] = {}
        for action in to_list(views.records["legal"][0]):
            equivalents.setdefault(lowest_equivalent(views.records, action), []).append(action)
        seed = position_seed(views[0], self.seed)
        position = Position(views.records)
        belief = self.lookahead.infer_belief(position, self.deals, seed, threads=threads)
        lineup = self.lineup_for(views.records["phase"][0])
        results = self.lookahead.evaluate(belief, list(equivalents), threads, margin / Z, lineup)
        options = build_options(results, equivalents, candidates_of(views.records)[0])
        rows = {
            ACTION_NAMES[action]: row
            for row, group in enumerate(equivalents.values())
            for action in group
        }
        return Evaluation(views, options, results, rows, lineup)

    def lineup_for(self, phase: int) -> Lineup:
        """The agents that play the rollouts of a decision in this phase."""
        may_approximate = phase == BID and self.deals <= _MOST_APPROXIMATE_DEALS
        return self._quick_lineup if may_approximate else self._exact_lineup


def build_options(
    results: RolloutResults, equivalents: Mapping[int, list[int]], is_candidate: Array
) -> list[Option]:
    """One option for each action, the best first.

    `equivalents` maps each action that was rolled out, in the order of `results`, to all the
    actions that share its figures. `is_candidate` is bool `[ACTIONS]`, and marks the actions that
    action pruning keeps.
    """
    actions = list(equivalents)
    equity = results.equity
    points = results.points
    offsets = results.win_offsets  # [actions, deals]: the chance of winning, less `equity.origin`
    # The more nearly the game is decided, the smaller the differences in chance that matter.
    win_decimals = max(_DECIMALS, _SIGNIFICANT_DIGITS + int(math.log10(equity.scale)))

    # Among options that win equally often, candidates come first, and then those with more points.
    mean_offsets, _ = results.estimate(offsets)
    mean_points, _ = results.estimate(points)
    order = np.lexsort((-mean_points, ~is_candidate[actions], -mean_offsets.round(win_decimals)))
    best = order[0]

    # Each standard error allows for a rare result that the sample missed, whose distance from the
    # mean is the points for a euchre. For the chance of winning, those points are converted.
    rare_win_deviation = EUCHRE_POINTS / equity.scale
    _, win_errors = results.estimate(offsets, None, rare_win_deviation)
    wins = _rounded(equity.origin + mean_offsets, win_errors, win_decimals)
    win_costs = _rounded(*results.estimate(-offsets, best, rare_win_deviation), win_decimals)
    expected_points = _rounded(*results.estimate(points, None, EUCHRE_POINTS), _DECIMALS)
    costs = _rounded(*results.estimate(-points, best, EUCHRE_POINTS), _DECIMALS)
    march, euchre = _march_and_euchre_chances(results, equity.team)
    they_march, they_euchre = _march_and_euchre_chances(results, 1 - equity.team)

    options = []
    for row in order:
        noise = _MISTAKE_STANDARD_ERRORS / Z * win_costs[row].margin
        tied = win_costs[row].value < max(_MISTAKE_POINTS / equity.scale, noise)
        group = equivalents[actions[row]]
        others = [action for action in group if action != actions[row]]
        options += [
            Option(
                action=ACTION_NAMES[action],
                win_chance=wins[row].value,
                win_chance_ci=wins[row].within(0, 1).ci,
                win_cost=win_costs[row].value,
                win_cost_ci=win_costs[row].ci,
                points=expected_points[row].value,
                points_ci=expected_points[row].ci,
                cost=costs[row].value,
                cost_ci=costs[row].ci,
                march=march[row],
                euchre=euchre[row],
                they_march=they_march[row],
                they_euchre=they_euchre[row],
                tied=tied,
                alike=[ACTION_NAMES[other] for other in group if other != action],
                deals=int(results.counts[row]),
            )
            for action in (actions[row], *others)
        ]
    return options


def _rounded(means: Array, errors: Array, decimals: int) -> list[Estimate]:
    """Each mean with its 95% interval."""
    means = means.round(decimals) + 0.0  # Adding zero turns -0.0 into 0.0.
    margins = Z * errors.round(decimals)
    return list(map(Estimate.around, means.tolist(), margins.tolist()))


def _march_and_euchre_chances(
    results: RolloutResults, team: int
) -> tuple[list[float], list[float]]:
    """For each action, the chances that `team` makes trump and marches, and that it is euchred."""
    maker = results.endings["maker"]
    tricks = results.endings["tricks_won"]
    made_trump = (maker != NONE) & (maker % TEAMS == team)
    march, _ = results.estimate(made_trump & (tricks[..., team] == TRICKS))
    euchre, _ = results.estimate(made_trump & (tricks[..., 1 - team] >= TRICKS_TO_MAKE))
    return march.round(_DECIMALS).tolist(), euchre.round(_DECIMALS).tolist()
