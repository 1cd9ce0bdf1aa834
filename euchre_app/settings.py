"""Reading a training run's settings from a TOML file and from the command line."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from euchre_app.options import parse_toml_value
from euchre_env import EuchreError, Rules
from euchre_env._support.files import read_bytes
from euchre_training.config import overridden

MAX_CONFIG_BYTES = 100_000
# An item runs up to the next comma that is outside braces and brackets.
_LIST_ITEM = re.compile(r"(?:\{[^}]*\}|\[[^]]*\]|[^,])+")


def gather_settings(
    path: Path | None, assignments: Iterable[str], rules: Iterable[str], **options: Any
) -> dict[str, Any]:
    """Merge the TOML file at `path`, NAME=VALUE `assignments` and `options`. Later ones win.

    Options that are None are left out. `rules` are NAME=VALUE texts too, and change the file's.
    """
    settings = _read_toml(path) if path else {}
    given = {name: _parse_value(text) for name, text in map(_split_assignment, assignments)}
    given |= {name: value for name, value in options.items() if value is not None}
    if rules:
        file_rules = Rules.of(settings.get("rules", {}))
        given["rules"] = Rules.parse(rules, file_rules)
    return overridden(settings, given)


def varied_settings(assignments: Iterable[str]) -> dict[str, list[Any]]:
    """Read the values of a sweep from texts such as "width=64,128". A name may be repeated."""
    values: dict[str, list[Any]] = {}
    for name, text in map(_split_assignment, assignments):
        items = [_parse_value(item.strip()) for item in _LIST_ITEM.findall(text)]
        values.setdefault(name, []).extend(items)
    return values


def _split_assignment(text: str) -> tuple[str, str]:
    name, equals, value = map(str.strip, text.partition("="))
    if not equals or not value:
        raise EuchreError(f"write a setting as NAME=VALUE, not {text!r}")
    return name.replace("-", "_"), value


def _parse_value(text: str) -> Any:
    """Read a table or a list as TOML. Other values stay text, which `TrainConfig` converts."""
    return parse_toml_value(text) if text.startswith(("{", "[")) else text


def _read_toml(path: Path) -> dict[str, Any]:
    content = read_bytes(path, MAX_CONFIG_BYTES)
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise EuchreError(f"{path} is not TOML in UTF-8: {error}") from None
