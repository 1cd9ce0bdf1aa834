"""A training run's settings, as a file and a command line give them."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from euchre_env import EuchreError, Rules
from euchre_env._support.files import read_bytes
from euchre_training.config import overridden

MAX_CONFIG_BYTES = 100_000
_ITEM = re.compile(r"(?:\{[^}]*\}|\[[^]]*\]|[^,])+")  # up to a comma that is in no brackets


def gather_settings(
    path: Path | None, assignments: Iterable[str], rules: Iterable[str], **options: Any
) -> dict[str, Any]:
    """A TOML file's settings, overridden by NAME=VALUE texts and then by options that are set."""
    settings = read_settings(path) if path else {}
    given = {name: _value(text) for name, text in map(_assignment, assignments)}
    given |= {name: value for name, value in options.items() if value is not None}
    if rules:
        given["rules"] = Rules.parse(rules, Rules.of(settings.get("rules", {})))
    return overridden(settings, given)


def varied_settings(assignments: Iterable[str]) -> dict[str, list[Any]]:
    """From texts such as "width=64,128". Those of one name add up."""
    values: dict[str, list[Any]] = {}
    for name, text in map(_assignment, assignments):
        values.setdefault(name, []).extend(_value(item.strip()) for item in _ITEM.findall(text))
    return values


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = map(str.strip, text.partition("="))
    if not equals or not value:
        raise EuchreError(f"write a setting as NAME=VALUE, not {text!r}")
    return name.replace("-", "_"), value


def _value(text: str) -> Any:
    """A table or a list is written as in TOML. Other values are read when their type is known."""
    try:
        return tomllib.loads(f"value = {text}")["value"] if text.startswith(("{", "[")) else text
    except (ValueError, RecursionError) as error:
        raise EuchreError(f"{text[:60]!r} is not a table or a list of TOML: {error}") from None


def read_settings(path: Path) -> dict[str, Any]:
    content = read_bytes(path, MAX_CONFIG_BYTES)
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise EuchreError(f"{path} is not TOML in UTF-8: {error}") from None
