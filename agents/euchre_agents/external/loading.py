"""Importing users' code by `PATH.py:NAME` or `MODULE:NAME`, as it is on disk now."""

import importlib
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from euchre_agents.external.libraries import is_library, package_of
from euchre_agents.external.namespace import Namespace
from euchre_env.errors import EuchreError


class Code(NamedTuple):
    """A user's object, and the namespace that it must run in, if it has one."""

    thing: Any
    namespace: Namespace | None = None

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self.namespace.call(function, *arguments) if self.namespace else function(*arguments)


def load_code(spec: str) -> Code:
    where, _, name = spec.strip().rpartition(":")
    if not where or not name.isidentifier():
        raise EuchreError(f"write your code's name as PATH.py:NAME or MODULE:NAME, not {spec!r}")
    try:
        module, namespace = _import_file(where) if is_python_file(where) else _import_module(where)
    except (Exception, SystemExit) as error:
        raise EuchreError(f"cannot load {spec}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise EuchreError(f"cannot load {spec}: {where} defines no {name!r}")
    return Code(getattr(module, name), namespace)


def load_object(spec: str) -> Callable[..., Any]:
    """A user's function or class. What it returns, such as a network, can be used anywhere."""
    code = load_code(spec)
    if code.namespace:
        code.namespace.share()
    return lambda *arguments: code.call(code.thing, *arguments)


def is_python_file(where: str) -> bool:
    return where.lower().endswith(".py")


def _import_file(where: str) -> tuple[ModuleType, Namespace]:
    path = Path(where).expanduser().resolve(strict=True)
    namespace = Namespace(path.parent)
    return namespace.run_file(path), namespace


def _import_module(name: str) -> tuple[ModuleType, Namespace | None]:
    package = package_of(name)
    if package != "__main__" and not is_library(package):
        found = [(folder, PathFinder.find_spec(package, [folder])) for folder in _search_path()]
        # As in Python, a folder without `__init__.py` counts only if there is nothing else.
        ranked = [(spec.loader is None, folder) for folder, spec in found if spec]
        if ranked:
            namespace = Namespace(Path(min(ranked, key=lambda pair: pair[0])[1]))
            return namespace.call(importlib.import_module, name), namespace
    return importlib.import_module(name), None


def _search_path() -> list[str]:
    importlib.invalidate_caches()
    return [str(Path(folder).resolve()) for folder in (*sys.path, ".") if Path(folder).is_dir()]
