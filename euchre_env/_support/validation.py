"""Turns a pydantic validation error into a one-line message."""

from pydantic import ValidationError

_QUOTED_CHARACTERS = 40


def first_problem(error: ValidationError) -> str:
    """Describe the first problem as `field: what is wrong`, and quote the value if it is simple."""
    problem = error.errors(include_url=False)[0]
    field = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        message = "there is no such setting"
    elif isinstance(problem["input"], str | int | float):
        value = str(problem["input"])[:_QUOTED_CHARACTERS]
        message += f", not {value!r}"
    return f"{field}: {message}" if field else message
