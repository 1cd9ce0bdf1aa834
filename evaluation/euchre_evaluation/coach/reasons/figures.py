"""A reason's figures in a player's words: how often a thing happens, and what a move costs."""

from euchre_evaluation.coach.judge import Option
from euchre_evaluation.coach.reasons.words import capitalized

_FRACTIONS = {
    1 / 10: "one time in ten",
    1 / 5: "one time in five",
    1 / 4: "one time in four",
    1 / 3: "one time in three",
    2 / 5: "two times in five",
    1 / 2: "half the time",
    3 / 5: "three times in five",
    2 / 3: "two times in three",
    3 / 4: "three times in four",
    4 / 5: "four times in five",
    9 / 10: "nine times in ten",
}
_RARE = 0.05
# Rounding to fractions would distort the difference between two chances that are closer than this.
_LEAST_GAP_FOR_FRACTIONS = 0.2
_LEAST_GAP_FOR_WHOLE_PERCENTS = 0.02
_OF_THE_TIME = " of the time"
_SMALLEST_CHANCE = 0.001
_DECIMALS = 9  # A sum of weights may miss 0 or 1 by floating-point noise.


def how_often(chance: float) -> str:
    """Such as "never" or "about one time in three". It is off by at most 0.05."""
    chance = round(chance, _DECIMALS)
    if chance < _RARE:
        return "hardly ever" if chance else "never"
    if chance > 1 - _RARE:
        return "nearly every time" if chance < 1 else "every time"
    nearest = min(_FRACTIONS, key=lambda fraction: abs(fraction - chance))
    return f"about {_FRACTIONS[nearest]}"


def how_often_each(higher: float, lower: float) -> tuple[str, str]:
    """Two chances, in words that are exact enough to show their difference."""
    gap = higher - lower
    if gap >= _LEAST_GAP_FOR_FRACTIONS:
        return how_often(higher), how_often(lower)
    decimals = 0 if gap >= _LEAST_GAP_FOR_WHOLE_PERCENTS else 1
    higher_text = _in_percent(higher, decimals)
    lower_text = _in_percent(lower, decimals)
    if higher_text.endswith(_OF_THE_TIME):
        lower_text = lower_text.removesuffix(_OF_THE_TIME)
    return higher_text, lower_text


def _in_percent(chance: float, decimals: int) -> str:
    """Such as "13% of the time". A player has words for what would round to 0% or 100%."""
    percent = round(100 * chance, decimals)
    return f"{percent:.{decimals}f}%{_OF_THE_TIME}" if 0 < percent < 100 else how_often(chance)


def cost_text(worse: Option, name: str) -> str:
    """The sentence on what a mistake costs. `name` is the move as a noun."""
    _, highest_cost = worse.cost_ci
    margin = round(highest_cost - worse.cost, 2)
    points = f"{abs(worse.cost):.2f} ± {margin:.2f}" if margin else f"{abs(worse.cost):.2f}"
    chance = f"cuts your chance of winning by {chance_text(worse.win_cost)}"
    if worse.cost <= 0:
        return capitalized(f"{name} gains {points} points, but {chance}.")
    return capitalized(f"{name} costs {points} points and {chance}.")


def chance_text(chance: float) -> str:
    """In a game that is all but decided, a mistake costs too little to show as a percentage."""
    return f"under {_SMALLEST_CHANCE:.1%}" if chance < _SMALLEST_CHANCE else f"{chance:.1%}"
