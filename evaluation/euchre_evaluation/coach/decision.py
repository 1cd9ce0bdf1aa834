"""The verdict on a move that was made: what it cost against the best option, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from euchre_env.core.engine import EUCHRE_POINTS, MADE_POINTS, MARCH_POINTS
from euchre_env.render.text import pretty, sorted_hand
from euchre_env.view import View, Views
from euchre_evaluation.coach.judge import Judge, Option
from euchre_evaluation.matches.intervals import Interval

DecisionKind = Literal["bid", "lead", "card"]

_EXPLAINED_FRACTION = 0.4  # An ending is given as the reason if it explains this much of the cost.


@dataclass(frozen=True)
class Decision:
    """One move in its position, compared with the best option. Each `_ci` is a 95% interval."""

    deal: int  # its `dealNumber` in the record
    move: int  # its index in the deal's moves
    seat: int
    moment: str  # such as "round 1", "discard" or "trick 3"
    kind: DecisionKind
    hand: list[str]
    trick: list[tuple[int, str]]  # the seats and cards of the trick in progress
    played: str
    best: str
    mistake: bool  # whether it is clearly worse than the best option
    reason: str | None  # why, if it is a mistake
    win_cost: float  # the chance of winning the game that it lost
    win_cost_ci: Interval
    cost: float  # the points that it lost
    cost_ci: Interval
    options: list[Option]  # the best first


class _Ending(NamedTuple):
    """A way for the hand to end, with its chance after the move made and after the best one."""

    words: str
    points: int  # what it gains the mover's team, compared with the makers scoring one point
    chance: float
    best_chance: float

    @property
    def explained_cost(self) -> float:
        return self.points * (self.best_chance - self.chance)


def judge_decision(
    judge: Judge, views: Views, played: str, deal: int = 0, threads: int = 1
) -> Decision:
    """Compare the action `played` in the first of `views` with the best one."""
    view = views[0]
    options = judge.weigh(views, threads)
    taken = next(option for option in options if option.action == played)
    is_behind = taken.win_cost > 0
    return Decision(
        deal=deal,
        move=len(view.history),
        seat=view.seat,
        moment=_moment(view),
        kind=_kind(view),
        hand=sorted_hand(view.hand, view),
        trick=view.trick,
        played=played,
        best=options[0].action if is_behind else played,
        mistake=not taken.tied,
        reason=None if taken.tied else _reason(taken, options[0], view),
        win_cost=taken.win_cost,
        win_cost_ci=taken.win_cost_ci,
        cost=taken.cost if is_behind else 0.0,
        cost_ci=taken.cost_ci if is_behind else (0.0, 0.0),
        options=options,
    )


def worst_first(decisions: Iterable[Decision]) -> list[Decision]:
    """The mistakes and then the other decisions, each by the chance of winning that they lost."""
    return sorted(decisions, key=lambda decision: (not decision.mistake, -decision.win_cost))


def _reason(taken: Option, best: Option, view: View) -> str:
    """The ending whose chance explains most of a mistake's cost, or else the figures themselves."""
    after = f"after {pretty(best.action)}"
    if taken.cost <= 0:
        chance = f"{taken.win_chance:.1%}"
        best_chance = f"{best.win_chance:.1%}"
        if chance == best_chance:
            return f"wins slightly fewer games than {after}"
        return f"wins {chance} of games, against {best_chance} {after}"

    ending = max(_endings(taken, best, view), key=lambda ending: ending.explained_cost)
    if ending.explained_cost < _EXPLAINED_FRACTION * taken.cost:
        return f"{taken.points:+.2f} points, against {best.points:+.2f} {after}"
    decimals = 1 if abs(ending.chance - ending.best_chance) < 0.02 else 0
    return (
        f"{ending.words} {ending.chance:.{decimals}%} of the time, "
        f"against {ending.best_chance:.{decimals}%} {after}"
    )


def _endings(taken: Option, best: Option, view: View) -> list[_Ending]:
    euchre = EUCHRE_POINTS + MADE_POINTS
    march = (view.rules.lone_march_points if view.sitting_out else MARCH_POINTS) - MADE_POINTS
    return [
        _Ending("euchred", -euchre, taken.euchre, best.euchre),
        _Ending("a march", march, taken.march, best.march),
        _Ending("they march", -march, taken.they_march, best.they_march),
        _Ending("they are euchred", euchre, taken.they_euchre, best.they_euchre),
    ]


def _moment(view: View) -> str:
    if view.phase == "bid":
        return f"round {view.round}"
    if view.phase == "play":
        return f"trick {sum(view.tricks_won) + 1}"
    return view.phase.replace("_", " ")


def _kind(view: View) -> DecisionKind:
    if view.phase == "play":
        return "card" if view.trick else "lead"
    return "card" if view.phase == "discard" else "bid"
