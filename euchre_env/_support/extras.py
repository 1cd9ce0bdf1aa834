"""Importing a library that only an optional extra of this package installs."""

from importlib import import_module
from typing import Any

from euchre_env.errors import EuchreError


class MissingExtraError(EuchreError, ImportError):
    """An optional library is not installed."""


def import_extra(module: str, extra: str, purpose: str) -> Any:
    """Import `module`, or raise an error that says which `extra` to install for `purpose`."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs {error.name}, which is missing: pip install 'euchre-rl[{extra}]'"
        ) from None
