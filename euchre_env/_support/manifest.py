"""Deciding whether stored work is the work that is asked for now, so that it may be continued.

Runs, sweeps, best responses and files of results each describe both as a `Manifest`.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from euchre_env.errors import EuchreError


@dataclass(frozen=True)
class Manifest:
    """What a piece of work is made from."""

    settings: Sequence[str] = ()
    """Each setting as the user would type it, such as `hands=500` or `--seed 7`."""
    hashes: Mapping[str, str | None] = field(default_factory=dict)
    """The hash of each input file or agent, by name. An agent without a fingerprint has None."""
    paths: Mapping[str, Path] = field(default_factory=dict)
    """Where the files among those inputs are now. An error gives the path instead of the name."""


def require_same(
    work: Path,
    stored: Manifest,
    wanted: Manifest,
    *,
    assume_unchanged: bool = False,
    alternative: str = "choose a new folder",
) -> None:
    """Raise unless the work that is `stored` at the path `work` is what is `wanted`.

    An input is compared only if both name it, since older formats have no hashes.
    `assume_unchanged` waives the hashes, and never the settings. `alternative` is the error's
    advice for a user who meant the difference.
    """
    old = " ".join(setting for setting in stored.settings if setting not in wanted.settings)
    new = " ".join(setting for setting in wanted.settings if setting not in stored.settings)
    if old or new:
        raise EuchreError(
            f"{work} was made with {old or 'the defaults'}, not {new or 'the defaults'}: "
            f"give the same settings, or {alternative}"
        )
    if assume_unchanged:
        return
    for name, current in wanted.hashes.items():
        if name not in stored.hashes:
            continue
        if stored.hashes[name] != current:
            cause = "has changed"
        elif current is None:
            cause = "declares no fingerprint, and so may have changed"
        else:
            continue
        raise EuchreError(
            f"{wanted.paths.get(name, name)} {cause} since {work} was made with it: "
            f"give --assume-unchanged to go on anyway, or {alternative}"
        )


def as_typed(settings: Mapping[str, Any]) -> list[str]:
    """Return each setting as `name=value`. The dict under `rules` gives `--rule name=value`."""
    typed = []
    for name, value in settings.items():
        if name == "rules":
            typed += [f"--rule {rule}" for rule in as_typed(value)]
        else:
            typed.append(f"{name}={setting_text(value)}")
    return typed


def setting_text(value: object) -> str:
    """Return a setting's value as it is typed on the command line."""
    if value is None or value == "":
        return "auto"
    if isinstance(value, str):
        return value
    if isinstance(value, float) and float(f"{value:g}") == value:
        return f"{value:g}"
    return json.dumps(value)
