"""Imports a package's public names on first use, so that a command loads only what it needs."""

from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any


def on_demand(names: Collection[str], *modules: str) -> Callable[[str], Any]:
    """Build a package's `__getattr__`, which looks for any of `names` in `modules`, in order."""
    package = modules[0].partition(".")[0]

    def find(name: str) -> Any:
        if name in names:
            for module_name in modules:
                module = import_module(module_name)
                if hasattr(module, name):
                    return getattr(module, name)
        raise AttributeError(f"the package {package} has no name {name!r}")

    return find
