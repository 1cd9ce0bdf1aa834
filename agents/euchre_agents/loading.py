"""Importing users' code by `PATH.py:NAME` or `MODULE:NAME`."""

import hashlib
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from euchre_env.errors import EuchreError


def load_object(spec: str) -> Any:
    where, _, name = spec.rpartition(":")
    if not where or not name.isidentifier():
        raise EuchreError(f"write your code's name as PATH.py:NAME or MODULE:NAME, not {spec!r}")
    try:
        module = _import_file(Path(where)) if where.endswith(".py") else _import_module(where)
    except (Exception, SystemExit) as error:
        raise EuchreError(f"cannot load {spec}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise EuchreError(f"cannot load {spec}: {where} defines no {name!r}")
    return getattr(module, name)


def source_hash(thing: object) -> str | None:
    """A hash of the file that defines a function, or an object's class."""
    file = getattr(sys.modules.get(getattr(thing, "__module__", "")), "__file__", None)
    return (
        hashlib.sha256(Path(file).read_bytes()).hexdigest()
        if file and Path(file).is_file()
        else None
    )


def _import_module(name: str) -> ModuleType:
    _search_last(Path.cwd())
    return importlib.import_module(name)


def _import_file(path: Path) -> ModuleType:
    path = path.expanduser().resolve(strict=True)
    _search_last(path.parent)  # so that it can import its neighbours
    name = f"_user_{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None  # noqa: PT018 - true of any .py file
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _search_last(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
