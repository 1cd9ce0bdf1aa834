"""A player's mistakes in reviewed games, and habits: the mistakes that share a cause."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from euchre_evaluation.coach.decision import Decision
from euchre_evaluation.coach.reasons.causes import HABITS

if TYPE_CHECKING:
    from euchre_evaluation.coach.review import DealReview, Review

_MOST_HABITS = 3


@dataclass(frozen=True)
class HandReference:
    """One hand among reviewed games. Both numbers count from 1."""

    game: int
    deal: int

    def __str__(self) -> str:
        return f"game {self.game}, deal {self.deal}"


class Mistake(NamedTuple):
    hand: HandReference
    deal: DealReview
    decision: Decision


@dataclass
class Habit:
    """All of one player's mistakes that have the same cause."""

    cause: str
    name: str  # such as "Not drawing trumps"
    mistakes: int = 0
    win_cost: float = 0.0  # the sum of the chances of winning that they lost
    cost: float = 0.0  # the sum of the points that they lost
    hands: list[HandReference] = field(default_factory=list)  # in the order of play


def find_mistakes(review: Review, game: int, seat: int | None) -> list[Mistake]:
    """One seat's mistakes, or everyone's, deal by deal. `game` is the review's number."""
    return [
        Mistake(HandReference(game, number), deal, decision)
        for number, deal in enumerate(review.deals, 1)
        for decision in deal.decisions
        if decision.mistake and seat in (None, decision.seat)
    ]


def costliest_habits(mistakes: Iterable[Mistake]) -> list[Habit]:
    """The three habits that lost the most chance of winning, the costliest first."""
    habits: dict[str, Habit] = {}
    for hand, _, mistake in mistakes:
        if mistake.cause is None:
            continue
        habit = habits.setdefault(mistake.cause, Habit(mistake.cause, HABITS[mistake.cause]))
        habit.mistakes += 1
        habit.win_cost += mistake.win_cost
        habit.cost += mistake.cost
        if hand not in habit.hands:
            habit.hands.append(hand)
    return sorted(habits.values(), key=lambda habit: -habit.win_cost)[:_MOST_HABITS]
