"""The house rules that a table can choose."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal, Self

from euchre_env.errors import EuchreError, one_of, whole_number

MAX_TARGET_SCORE = 100
MAX_LONE_MARCH_POINTS = 10

_YES_OR_NO = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


@dataclass(frozen=True)
class Rules:
    """The options of the game; docs/rules.md explains each."""

    stick_the_dealer: bool = False
    target_score: int = 10
    lone_march_points: int = 4
    euchre_penalty: Literal["defenders_gain", "makers_lose"] = "defenders_gain"
    dealer_may_take_over: bool = False
    defend_alone: bool = False
    canadian_loner: bool = False
    loner_lead: Literal["left_of_dealer", "left_of_loner"] = "left_of_dealer"

    def __post_init__(self) -> None:
        whole_number("target_score", self.target_score, 1, MAX_TARGET_SCORE)
        whole_number("lone_march_points", self.lone_march_points, 1, MAX_LONE_MARCH_POINTS)
        one_of("euchre_penalty", self.euchre_penalty, ("defenders_gain", "makers_lose"))
        one_of("loner_lead", self.loner_lead, ("left_of_dealer", "left_of_loner"))
        for name, value in vars(self).items():
            if _TYPES[name] is bool and not isinstance(value, bool):
                raise EuchreError(f"{name} must be true or false, not {value!r}")

    @classmethod
    def of(cls, rules: object) -> Self:
        """Rules from Rules, or from a dict of the options that differ from the defaults."""
        if isinstance(rules, cls):
            return rules
        if not isinstance(rules, dict):
            raise EuchreError(f"rules must be a Rules or a dict, not {rules!r}")
        for name in rules:
            one_of("a rule's name", name, tuple(_TYPES))
        return cls(**rules)

    @classmethod
    def parse(cls, settings: Iterable[str], base: "Rules | None" = None) -> Self:
        """Rules from texts such as "stick_the_dealer=true". The rest are as in `base`."""
        return cls.of((base.to_dict() if base else {}) | cls.parse_changes(settings))

    @staticmethod
    def parse_changes(settings: Iterable[str]) -> dict[str, Any]:
        """Only the rules that such texts name, as yet unchecked."""
        chosen: dict[str, Any] = {}
        for setting in settings:
            name, equals, text = map(str.strip, setting.lower().partition("="))
            name = name.replace("-", "_")
            if not equals:
                raise EuchreError(f"write a rule as NAME=VALUE, not {setting!r}")
            value: object = text.replace("-", "_") if name in _TYPES and text[:1] != "-" else text
            if _TYPES.get(name) is bool:
                value = _YES_OR_NO.get(text, text)
            elif text.isdecimal() and len(text) < 10:
                value = int(text)
            if chosen.setdefault(name, value) != value:
                raise EuchreError(f"{name} is set twice, to {chosen[name]} and to {value}")
        return chosen

    def to_dict(self) -> dict[str, Any]:
        """Every rule by name."""
        return asdict(self)


_TYPES = {field.name: field.type for field in fields(Rules)}
DEFAULT_RULES = Rules()
