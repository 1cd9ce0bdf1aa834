"""A player's habits: the mistakes that share a cause."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from euchre_evaluation.coach.deal_review import HandReference, Mistake
from euchre_evaluation.coach.reasons.causes import HABITS

_WITHOUT_A_CAUSE = "Mistakes that fit no rule of thumb"


@dataclass
class Habit:
    """All of one player's mistakes that have the same cause."""

    cause: str | None  # None for the mistakes that no rule explains
    name: str  # such as "Not drawing trumps"
    mistakes: int = 0
    win_cost: float = 0.0  # the sum of the chances of winning that they lost
    cost: float = 0.0  # the sum of the points that they lost
    hands: list[HandReference] = field(default_factory=list)  # by `game` and `deal`, from 1


def costliest_habits(mistakes: Iterable[Mistake]) -> list[Habit]:
    """Sort all the mistakes into habits, from the one that lost the most chance of winning."""
    habits: dict[str | None, Habit] = {}
    for hand, _, mistake in mistakes:
        name = HABITS[mistake.cause] if mistake.cause else _WITHOUT_A_CAUSE
        habit = habits.setdefault(mistake.cause, Habit(mistake.cause, name))
        habit.mistakes += 1
        habit.win_cost += mistake.win_cost
        habit.cost += mistake.cost
        if hand not in habit.hands:
            habit.hands.append(hand)
    return sorted(habits.values(), key=lambda habit: -habit.win_cost)
