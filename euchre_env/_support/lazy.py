"""Public names that are imported on first use, so that a command loads only what it needs."""

from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any


def on_demand(names: Collection[str], *modules: str) -> Callable[[str], Any]:
    """A package's `__getattr__`, which looks for one of `names` in each of `modules` in turn."""

    def find(name: str) -> Any:
        for module in map(import_module, modules) if name in names else ():
            if hasattr(module, name):
                return getattr(module, name)
        raise AttributeError(f"the package {modules[0].partition('.')[0]} has no name {name!r}")

    return find
