"""The errors that a user can cause and fix. Anything else is a bug."""

from numbers import Integral

from euchre_env._support.text import printable_lines


class EuchreError(ValueError):
    """Bad input. The message names the cause."""

    def __str__(self) -> str:
        return printable_lines(super().__str__())  # it quotes the input, and ends on a terminal


class IllegalActionError(EuchreError):
    """An action that the rules do not allow in this position."""


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """`value` as an int, if it is one from `low` to `high`."""
    if type(value) is int and low <= value <= high:  # the abstract type is slow to test
        return value
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise EuchreError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def one_of(name: str, value: object, choices: tuple[str | None, ...]) -> None:
    if value not in choices:
        raise EuchreError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
