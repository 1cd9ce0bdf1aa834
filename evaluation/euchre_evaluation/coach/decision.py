"""The verdict on one move, with its reason."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from euchre_env.core.engine import EUCHRE_POINTS, MADE_POINTS, MARCH_POINTS
from euchre_env.render.text import pretty, sorted_hand
from euchre_env.view import View, Views
from euchre_evaluation.coach.judge import Judge, Option
from euchre_evaluation.matches.intervals import Interval

DecisionKind = Literal["bid", "lead", "card"]
_EUCHRE, _MARCH = EUCHRE_POINTS + MADE_POINTS, MARCH_POINTS - MADE_POINTS  # against a plain point
_ENDINGS = {  # an `Option`'s field: what it adds in points, and its words
    "euchre": (-_EUCHRE, "euchred"),
    "march": (_MARCH, "a march"),
    "they_march": (-_MARCH, "they march"),
    "they_euchre": (_EUCHRE, "they are euchred"),
}
_EXPLAINS = 0.4  # the least share of a cost


@dataclass(frozen=True)
class Decision:
    """One choice in its position. Only a `mistake` is clearly worse than the best."""

    deal: int  # its `dealNumber` in the record
    move: int  # its index in the deal's moves
    seat: int
    moment: str
    kind: DecisionKind
    hand: list[str]
    trick: list[tuple[int, str]]  # the open one
    played: str
    best: str
    mistake: bool
    reason: str | None  # of a mistake
    win_cost: float  # in the chance of winning the game
    win_cost_ci: Interval
    cost: float  # in points
    cost_ci: Interval
    options: list[Option]


def judge_decision(
    judge: Judge, views: Views, played: str, deal: int = 0, threads: int = 1
) -> Decision:
    """What playing `played` cost in the first of `views`."""
    view, options = views[0], judge.weigh(views, threads)
    taken = next(option for option in options if option.action == played)
    return Decision(
        deal=deal,
        move=len(view.history),
        seat=view.seat,
        moment=_moment(view),
        kind=_kind(view),
        hand=sorted_hand(view.hand, view),
        trick=view.trick,
        played=played,
        best=options[0].action if taken.win_cost > 0 else played,
        mistake=not taken.tied,
        reason=None if taken.tied else _reason(taken, options[0], view),
        win_cost=taken.win_cost,
        win_cost_ci=taken.win_cost_ci,
        cost=taken.cost if taken.win_cost > 0 else 0.0,
        cost_ci=taken.cost_ci if taken.win_cost > 0 else (0.0, 0.0),
        options=options,
    )


def worst_first(decisions: Iterable[Decision]) -> list[Decision]:
    return sorted(decisions, key=lambda decision: (not decision.mistake, -decision.win_cost))


def _reason(taken: Option, best: Option, view: View) -> str:
    """The ending whose chance explains most of the cost; failing that, the figures themselves."""

    def explained(name: str) -> float:
        points = _ENDINGS[name][0]
        if view.sitting_out and name.endswith("march"):
            points *= view.rules.lone_march_points - MADE_POINTS
        return float(points * (getattr(best, name) - getattr(taken, name)))

    ending, after = max(_ENDINGS, key=explained), f"after {pretty(best.action)}"
    if taken.cost <= 0:
        chance, best_chance = (f"{option.win_chance:.1%}" for option in (taken, best))
        if chance == best_chance:
            return f"wins slightly fewer games than {after}"
        return f"wins {chance} of games, against {best_chance} {after}"
    if explained(ending) < _EXPLAINS * taken.cost:
        return f"{taken.points:+.2f} points, against {best.points:+.2f} {after}"
    mine, better = getattr(taken, ending), getattr(best, ending)
    digits = int(abs(mine - better) < 0.02)
    words = _ENDINGS[ending][1]
    return f"{words} {mine:.{digits}%} of the time, against {better:.{digits}%} {after}"


def _moment(view: View) -> str:
    names = {"bid": f"round {view.round}", "play": f"trick {sum(view.tricks_won) + 1}"}
    return names.get(view.phase, view.phase.replace("_", " "))


def _kind(view: View) -> DecisionKind:
    if view.phase == "play":
        return "card" if view.trick else "lead"
    return "card" if view.phase == "discard" else "bid"
