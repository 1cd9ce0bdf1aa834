"""The house rules that a table can choose, and their parsing from `NAME=VALUE` text."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, Self

from euchre_env.errors import EuchreError, one_of, whole_number

MAX_TARGET_SCORE = 100
MAX_LONE_MARCH_POINTS = 10

_MAX_DIGITS = 9  # A longer number stays text, and is refused by the rule's own check.
_BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


@dataclass(frozen=True)
class Rules:
    """The house rules of a game. On the command line, write `--rule NAME=VALUE` for each change."""

    stick_the_dealer: bool = False  # The dealer may not pass in round two, so no hand is thrown in.
    target_score: int = 10  # The points that win the game, from 1 to 100.
    # The points for all five tricks alone, from 1 to 10. The variant "shoot the moon" gives 5.
    lone_march_points: int = 4
    # With `makers_lose`, a euchre subtracts its points from the makers' score instead of adding
    # them to the defenders'. The score may go below zero.
    euchre_penalty: Literal["defenders_gain", "makers_lose"] = "defenders_gain"
    # When another seat calls in round one without going alone, the dealer may go alone in that suit
    # and become the maker. The dealer decides before taking the upcard.
    dealer_may_take_over: bool = False
    # When the maker goes alone, a defender may play alone too, and a euchre is then worth 4 points.
    # The defenders are asked after the discard, clockwise from the maker, until one accepts.
    defend_alone: bool = False
    canadian_loner: bool = False  # In round one, the dealer's partner may only pass or go alone.
    # With `left_of_loner`, when the maker goes alone, the first player to their left who is not
    # sitting out leads the first trick.
    loner_lead: Literal["left_of_dealer", "left_of_loner"] = "left_of_dealer"

    def __post_init__(self) -> None:
        whole_number("target_score", self.target_score, 1, MAX_TARGET_SCORE)
        whole_number("lone_march_points", self.lone_march_points, 1, MAX_LONE_MARCH_POINTS)
        one_of("euchre_penalty", self.euchre_penalty, ("defenders_gain", "makers_lose"))
        one_of("loner_lead", self.loner_lead, ("left_of_dealer", "left_of_loner"))
        for name, value in vars(self).items():
            if _RULE_TYPES[name] is bool and not isinstance(value, bool):
                raise EuchreError(f"{name} must be true or false, not {value!r}")

    @classmethod
    def of(cls, rules: object) -> Self:
        """Accept either a `Rules` or a dict of the rules that differ from the defaults."""
        if isinstance(rules, cls):
            return rules
        if not isinstance(rules, dict):
            raise EuchreError(f"rules must be a Rules or a dict, not {rules!r}")
        for name in rules:
            one_of("a rule's name", name, tuple(_RULE_TYPES))
        return cls(**rules)

    @classmethod
    def parse(cls, settings: Iterable[str], base: "Rules | None" = None) -> Self:
        """Parse settings such as "stick_the_dealer=true". Other rules are taken from `base`."""
        inherited = base.to_dict() if base else {}
        return cls.of(inherited | cls.parse_changes(settings))

    @staticmethod
    def parse_changes(settings: Iterable[str]) -> dict[str, Any]:
        """Parse `NAME=VALUE` settings into a dict, without checking the names or the values."""
        changes: dict[str, Any] = {}
        for setting in settings:
            name, equals, text = setting.lower().partition("=")
            if not equals:
                raise EuchreError(f"write a rule as NAME=VALUE, not {setting!r}")
            name = name.strip().replace("-", "_")
            value = _parse_value(name, text.strip())
            if name in changes and changes[name] != value:
                raise EuchreError(f"{name} is set twice, to {changes[name]} and to {value}")
            changes[name] = value
        return changes

    def to_dict(self) -> dict[str, Any]:
        """Return the value of every rule, by name."""
        return asdict(self)


def _parse_value(name: str, text: str) -> object:
    """Convert a rule's value from text. Text that does not fit is left for `Rules` to refuse."""
    if _RULE_TYPES.get(name) is bool:
        return _BOOLEAN_WORDS.get(text, text)
    if text.isdecimal() and len(text) <= _MAX_DIGITS:
        return int(text)
    if name in _RULE_TYPES and not text.startswith("-"):  # A leading hyphen is a minus sign.
        return text.replace("-", "_")
    return text


_RULE_TYPES = {field.name: field.type for field in fields(Rules)}
DEFAULT_RULES = Rules()
