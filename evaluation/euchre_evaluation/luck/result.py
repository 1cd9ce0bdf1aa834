"""The result of a luck-adjusted match, and how it is shown."""

from dataclasses import dataclass

from euchre_env.render.figures import signed
from euchre_env.render.report import Report, TextTable
from euchre_evaluation.luck.intervals import is_too_wide
from euchre_evaluation.matches.intervals import Interval, Points
from euchre_evaluation.matches.results import MatchResult

REFERENCE = "reference"  # This is the role of the reference policy, and the part that it earns.
_TOO_FEW_HANDS = "These are too few hands for a rating: the interval is too wide to mean anything."


@dataclass(frozen=True, kw_only=True)
class LuckAdjustedResult(MatchResult):
    """A match whose points a hand are luck-adjusted. Its win rate is that of the games as played.

    `variance_saved` is adjusted too, and `agents` also has the `reference`. If the interval
    includes zero and is over 0.5 wide, the report says that there are too few hands.
    """

    plain_points_per_hand: float  # the result of the same hands as they were scored
    plain_points_per_hand_ci: Interval
    gain: float  # A's points a hand less the reference's in A's place
    gain_ci: Interval
    # `bids`, `discard` and `trick 1` to `trick 4` are A's gains over the reference, and `reference`
    # is that policy's own result. They add up to the match's. The fifth trick has no choices.
    parts: dict[str, Points]

    def _method(self) -> Report:
        reference = self.agents[REFERENCE].name
        rows = []
        for name, part in self.parts.items():
            label = f"{reference} in A's place" if name == REFERENCE else name
            rows.append((label, signed(*part.estimate)))
        as_scored = signed(self.plain_points_per_hand, self.plain_points_per_hand_ci)
        caution = ["", _TOO_FEW_HANDS] if is_too_wide(self.points) else []
        return [
            f"  as scored       {as_scored}",
            *caution,
            "",
            f"The points a hand are luck-adjusted. Each stage is A's gain over {reference}:",
            "",
            TextTable(("part", "points a hand"), rows),
            "",
        ]
