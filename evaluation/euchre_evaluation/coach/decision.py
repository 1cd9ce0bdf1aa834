"""The verdict on a move that was made: what it cost against the best option, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from euchre_env.render.text import sorted_hand
from euchre_env.view import View, Views
from euchre_evaluation.coach.judge import Judge, Option
from euchre_evaluation.coach.reasons.explanation import Explanation, explain_mistake
from euchre_evaluation.matches.intervals import Interval

DecisionKind = Literal["bid", "lead", "card"]


@dataclass(frozen=True)
class Decision:
    """One move in its position, compared with the best option. Each `_ci` is a 95% interval."""

    deal: int  # its `dealNumber` in the record
    move: int  # its index in the deal's moves
    seat: int
    player: str  # the name under which the summary lists this seat
    moment: str  # such as "round 1", "discard" or "trick 3"
    kind: DecisionKind
    hand: list[str]
    trump: str | None  # These four are as in the mover's `View`.
    maker: int | None
    sitting_out: list[int]
    tricks_won: list[int]
    trick: list[tuple[int, str]]  # the seats and cards of the trick in progress
    played: str
    best: str
    mistake: bool  # whether it is clearly worse than the best option
    reason: str | None  # for a mistake: what to do, why, and the figures
    cause: str | None  # the identifier of a mistake's cause, if it has a name
    explanation: Explanation | None  # the reason in its parts
    win_cost: float  # the chance of winning the game that it lost
    win_cost_ci: Interval
    cost: float  # the points that it lost
    cost_ci: Interval
    options: list[Option]  # the best first


def judge_decision(
    judge: Judge, views: Views, played: str, player: str, deal: int = 0, threads: int = 1
) -> Decision:
    """Compare the action `played` in the one view of `views` with the best one."""
    view = views[0]
    evaluation = judge.evaluate(views, threads)
    options = evaluation.options
    taken = next(option for option in options if option.action == played)
    is_behind = taken.win_cost > 0
    explanation = None if taken.tied else explain_mistake(evaluation, taken)
    return Decision(
        deal=deal,
        move=len(view.history),
        seat=view.seat,
        player=player,
        moment=_moment(view),
        kind=_kind(view),
        hand=sorted_hand(view.hand, view),
        trump=view.trump,
        maker=view.maker,
        sitting_out=view.sitting_out,
        tricks_won=view.tricks_won,
        trick=view.trick,
        played=played,
        best=options[0].action if is_behind else played,
        mistake=not taken.tied,
        reason=str(explanation) if explanation else None,
        cause=explanation.cause if explanation else None,
        explanation=explanation,
        win_cost=taken.win_cost,
        win_cost_ci=taken.win_cost_ci,
        cost=taken.cost if is_behind else 0.0,
        cost_ci=taken.cost_ci if is_behind else (0.0, 0.0),
        options=options,
    )


def worst_first(decisions: Iterable[Decision]) -> list[Decision]:
    """The mistakes and then the other decisions, each by the chance of winning that they lost."""
    return sorted(decisions, key=lambda decision: (not decision.mistake, -decision.win_cost))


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
