"""A training run's settings, as a file and a command line give them."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from euchre_env import EuchreError, Rules
from euchre_env._support.files import read_bytes
from euchre_training.config import overridden

MAX_CONFIG_BYTES = 100_000


def gather_settings(
    path: Path | None, assignments: Iterable[str], rules: Iterable[str], **options: Any
) -> dict[str, Any]:
    """A TOML file's settings, overridden by NAME=VALUE texts and then by options that are set."""
    settings = read_settings(path) if path else {}
    given: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, value = map(str.strip, assignment.partition("="))
        if not equals:
            raise EuchreError(f"write a setting as NAME=VALUE, not {assignment!r}")
        given[name.replace("-", "_")] = value
    given |= {name: value for name, value in options.items() if value is not None}
    if rules:
        given["rules"] = Rules.parse(rules, Rules.of(settings.get("rules", {})))
    return overridden(settings, given)


def read_settings(path: Path) -> dict[str, Any]:
    content = read_bytes(path, MAX_CONFIG_BYTES)
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise EuchreError(f"{path} is not TOML in UTF-8: {error}") from None
