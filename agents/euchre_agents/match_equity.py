"""Match equity: a team's chance of winning the game from each score, as in backgammon.

A point is worth more at some scores than at others, so the trainer and the search measure the
result of a hand by the change in this chance. A table of the chances comes from dynamic programming
over the two teams' scores. It assumes that each result of a hand is as frequent as it is between
`heuristic` agents.
"""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from euchre_agents.bots.bot import Bot
from euchre_agents.rollout.lineup import Lineup, same_seats
from euchre_env.core.engine import LONE_EUCHRE_POINTS, MAX_HANDS, team_of
from euchre_env.core.rules import Rules
from euchre_env.core.state import TEAMS, Array, ViewRecord
from euchre_env.core.state_arrays import new_tables, rules_from_record

US = 0
"""In a pair of teams, the index of the team whose point of view is taken."""
THEM = 1
"""In a pair of teams, the index of the other team."""

# A game that is cut off after MAX_HANDS is a draw, and counts as half a win.
LOSS, DRAW, WIN = 0.0, 0.5, 1.0
# A float cannot hold a chance such as 1 - 1e-30. So the table stores each chance three times, as
# its offset from each of these origins. The offset from the nearest origin keeps full precision.
_ORIGINS = np.array([LOSS, DRAW, WIN])

_SAMPLE_HANDS = 20_000
# In practice no team gains this many points before a game is cut off. A team that needs more is
# treated as needing this many.
_OUT_OF_REACH = 256

ArrayOrTensor = TypeVar("ArrayOrTensor", bound=Any)


class WinTable(NamedTuple):
    """Our chance of winning the game from each score, before a hand is dealt.

    The last three axes are whether our team deals, the points that we still need to win, and the
    points that they still need.
    """

    offsets: Array  # [3, 2, ours, theirs]: the chance of winning minus LOSS, DRAW and WIN
    scale: Array  # [2, ours, theirs]: points per unit of chance; see `win_reward`

    @property
    def chance(self) -> Array:
        """`[2, ours, theirs]`: the chance of winning."""
        return self.offsets[0]  # type: ignore[no-any-return]


def win_reward(
    chance: ArrayOrTensor,
    scale: ArrayOrTensor,
    we_deal: ArrayOrTensor | int,
    needed: ArrayOrTensor,
    points: ArrayOrTensor,
    variant: tuple[ArrayOrTensor, ...] = (),
) -> ArrayOrTensor:
    """The change that a hand makes to our chance of winning, in points, for NumPy or torch.

    The change is scaled at each score to have the variance that a hand's net points have.
    `chance` and `scale` come from a `WinTable`. If they are stacks of tables for several sets of
    rules, `variant` indexes their leading axes. `we_deal` is 0 or 1. `needed` has the points that
    each team needed before the hand, and `points` has those it scored. Both are `[..., 2]`, with
    our team first.
    """
    before = (*variant, we_deal, needed[..., US], needed[..., THEM])
    after = (*variant, *_next_cell(we_deal, needed, points))
    return (chance[after] - chance[before]) * scale[before]  # type: ignore[no-any-return]


def _next_cell(we_deal: Any, needed: Any, points: Any) -> tuple[Any, Any, Any]:
    """The index into a win table after a hand has scored `points`. The other team deals next."""
    still_needed = (needed - points).clip(min=0)
    return 1 - we_deal, still_needed[..., US], still_needed[..., THEM]


class MatchEquity:
    """What the results of one hand are worth to the team of the seat whose view is given."""

    def __init__(self, view: ViewRecord) -> None:
        rules = rules_from_record(view.rules)
        self.team = team_of(int(view.seat))
        self._sides = [self.team, 1 - self.team]
        self._we_deal = int(team_of(view.dealer) == self.team)
        self._needed = np.minimum(rules.target_score - view.score[self._sides], _OUT_OF_REACH)
        limits = [_table_limit(rules.target_score, needed) for needed in self._needed]
        self._table = win_table(rules, *limits)

        cell = (self._we_deal, *self._needed)
        nearest = np.abs(self._table.offsets[:, *cell]).argmin()
        self._offsets = self._table.offsets[nearest]
        self.origin = float(_ORIGINS[nearest])  # whichever origin is nearest the present chance
        self.scale = float(self._table.scale[cell])  # points per unit of winning chance

    def reward(self, points: Array) -> Array:
        """`[...]`: the `win_reward` of hands that scored `points`, which is `[..., TEAMS]`."""
        ours_first = points[..., self._sides]
        return win_reward(self._offsets, self._table.scale, self._we_deal, self._needed, ours_first)

    def offset_after(self, points: Array) -> Array:
        """`[...]`: the chance of winning minus `origin`, after hands that scored `points`."""
        ours_first = points[..., self._sides]
        return self._offsets[_next_cell(self._we_deal, self._needed, ours_first)]  # type: ignore[no-any-return]


def _table_limit(target_score: int, needed: int) -> int:
    """The largest number of needed points that the table must cover for one team.

    Under `makers_lose` a score can keep falling, so the limit leaves room for the worst loss in
    the next hand. It grows by doubling, so that few tables are ever built.
    """
    limit = target_score
    while limit < needed:
        limit *= 2
    return min(limit, _OUT_OF_REACH) + LONE_EUCHRE_POINTS


@lru_cache(64)
def win_table(rules: Rules, our_limit: int, their_limit: int) -> WinTable:
    """The table for teams that need at most `our_limit` and `their_limit` points.

    It is computed by MAX_HANDS steps of value iteration. A team that comes to need more than its
    limit is treated as needing just that many.
    """
    results, frequencies = _hand_results(replace(rules, target_score=Rules().target_score))
    shape = (2, our_limit + 1, their_limit + 1)
    we_deal, we_need, they_need = np.indices(shape)
    needed = np.stack([we_need, they_need], -1)
    dealing_team_first = results[:, None, None, None]
    ours_first = np.where(we_deal[..., None], dealing_team_first, dealing_team_first[..., ::-1])
    # `[results, *shape]`: the flat index of the cell to which each result of a hand leads.
    successors = np.ravel_multi_index(_next_cell(we_deal, needed, ours_first), shape, mode="clip")

    offsets = np.full((*shape, len(_ORIGINS)), DRAW - _ORIGINS)
    offsets[:, 0, :] = WIN - _ORIGINS
    offsets[:, :, 0] = LOSS - _ORIGINS
    for _ in range(MAX_HANDS):
        following = offsets.reshape(-1, len(_ORIGINS)).take(successors, axis=0)
        offsets[:, 1:, 1:] = np.einsum("r,r...->...", frequencies, following)[:, 1:, 1:]

    variances = np.einsum("r,r...->...", frequencies, (following - offsets) ** 2)
    nearest = np.abs(offsets).argmin(-1, keepdims=True)
    variance = np.take_along_axis(variances, nearest, -1)[..., 0]
    points_variance = np.cov(results[:, 0] - results[:, 1], aweights=frequencies, ddof=0)
    scale = np.zeros(shape)  # No hand is played once a team needs nothing.
    scale[:, 1:, 1:] = np.sqrt(points_variance / variance[:, 1:, 1:])
    return WinTable(np.moveaxis(offsets, -1, 0), scale)


@lru_cache(64)
def _hand_results(rules: Rules) -> tuple[Array, Array]:
    """The distribution of a hand's points, measured between `heuristic` agents.

    Returns the distinct `[results, 2]` pairs of points, with the dealer's team first, and their
    `[results]` relative frequencies.
    """
    states = new_tables(0, np.arange(_SAMPLE_HANDS), rules)
    Lineup([Bot("heuristic")]).play(states, same_seats(0, len(states)))
    view_records = states["current"]
    team_order = (view_records["dealer"][:, None] + np.arange(TEAMS)) % TEAMS
    points = np.take_along_axis(view_records["points"], team_order, 1)
    # Reading each pair of int32 as one int64 is much faster than `np.unique` along an axis.
    results, counts = np.unique(points.view(np.int64), return_counts=True)
    return results.view(np.int32).reshape(-1, TEAMS), counts / len(states)
