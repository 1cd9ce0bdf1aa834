"""Telling installed code from a user's own."""

import sys
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

_OURS = ("euchre_env", "euchre_agents", "euchre_evaluation", "euchre_training", "euchre_app")


def package_of(module_name: str) -> str:
    return module_name.partition(".")[0]


@cache
def is_library(package: str) -> bool:
    if package in sys.stdlib_module_names or package in _OURS:
        return True
    return PathFinder.find_spec(package, list(filter(holds_libraries, sys.path))) is not None


def holds_libraries(folder: str) -> bool:
    return Path(folder).name in ("site-packages", "dist-packages")
