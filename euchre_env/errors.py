"""The errors that a user can cause and fix, and checks that raise them. Any other is a bug."""

from numbers import Integral

from euchre_env.text import printable_lines


class EuchreError(ValueError):
    """Raised for bad input, with a message that names the cause. It is a `ValueError`."""

    def __str__(self) -> str:
        # The message may quote the input, whose control characters must not reach a terminal.
        return printable_lines(super().__str__())


class IllegalActionError(EuchreError):
    """Raised for an action that the rules do not allow in the current position."""


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Return `value` as an int, or raise unless it is an integer from `low` to `high` inclusive."""
    if type(value) is int and low <= value <= high:  # This avoids the slow test for `Integral`.
        return value
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise EuchreError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def one_of(name: str, value: object, choices: tuple[str | None, ...]) -> None:
    """Raise unless `value` is among `choices`. The message calls the value `name`."""
    if value not in choices:
        raise EuchreError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
