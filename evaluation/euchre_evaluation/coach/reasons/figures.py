"""The sentence that ends a reason: what the worse action costs."""

from typing import NamedTuple

from euchre_env.core.engine import EUCHRE_POINTS, MADE_POINTS, MARCH_POINTS
from euchre_env.view import View
from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.reasons.words import capitalized

_EXPLAINED_FRACTION = 0.4  # An ending is mentioned if it explains this much of the cost.
_SMALLEST_CHANCE = 0.001


class _Ending(NamedTuple):
    """A way for the hand to end, with its chance after the worse action and after the best."""

    words: str
    points: int  # what it gains the mover's team, compared with the makers scoring one point
    chance: float
    best_chance: float

    @property
    def explained_cost(self) -> float:
        return self.points * (self.best_chance - self.chance)


def figures_text(view: View, best: Option, worse: Option, worse_words: str) -> str:
    """The cost of `worse`, and the ending that explains most of it if one does."""
    _, highest_cost = worse.cost_ci
    margin = round(highest_cost - worse.cost, 2)
    points = f"{abs(worse.cost):.2f} ± {margin:.2f}" if margin else f"{abs(worse.cost):.2f}"
    chance = f"cuts your chance of winning by {chance_text(worse.win_cost)}"
    if worse.cost <= 0:
        return capitalized(f"{worse_words} gains {points} points, but {chance}.")

    text = capitalized(f"{worse_words} costs {points} points and {chance}")
    ending = max(_endings(view, best, worse), key=lambda ending: ending.explained_cost)
    if ending.explained_cost >= _EXPLAINED_FRACTION * worse.cost:
        decimals = 1 if abs(ending.chance - ending.best_chance) < 0.02 else 0
        text += f": {ending.words} {ending.chance:.{decimals}%} of the time, "
        text += f"against {ending.best_chance:.{decimals}%}"
    return text + "."


def chance_text(chance: float) -> str:
    """In a game that is all but decided, a mistake costs too little to show as a percentage."""
    return f"under {_SMALLEST_CHANCE:.1%}" if chance < _SMALLEST_CHANCE else f"{chance:.1%}"


def _endings(view: View, best: Option, worse: Option) -> list[_Ending]:
    euchre = EUCHRE_POINTS + MADE_POINTS
    march = (view.rules.lone_march_points if view.sitting_out else MARCH_POINTS) - MADE_POINTS
    return [
        _Ending("you are euchred", -euchre, worse.euchre, best.euchre),
        _Ending("you march", march, worse.march, best.march),
        _Ending("they march", -march, worse.they_march, best.they_march),
        _Ending("they are euchred", euchre, worse.they_euchre, best.they_euchre),
    ]
