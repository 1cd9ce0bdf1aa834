"""pydantic's complaints as one line."""

from pydantic import ValidationError


def first_problem(error: ValidationError) -> str:
    problem = error.errors(include_url=False)[0]
    where = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        message = "there is no such setting"
    elif isinstance(problem["input"], str | int | float):
        message += f", not {str(problem['input'])[:40]!r}"
    return f"{where}: {message}" if where else message
