"""Importing a user's function or class that is named as `PATH.py:NAME` or `MODULE:NAME`."""

import hashlib
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from euchre_env.errors import EuchreError


def load_object(spec: str) -> Any:
    """Import the object that `spec` names into this process."""
    where, _, name = spec.strip().rpartition(":")
    if not where or not name.isidentifier():
        raise EuchreError(f"write your code's name as PATH.py:NAME or MODULE:NAME, not {spec!r}")
    importlib.invalidate_caches()
    try:
        module = _import_file(where) if where.lower().endswith(".py") else _import_module(where)
    except (Exception, SystemExit) as error:
        raise EuchreError(f"cannot load {spec}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise EuchreError(f"cannot load {spec}: {where} defines no {name!r}")
    return getattr(module, name)


def _import_module(name: str) -> ModuleType:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return importlib.import_module(name)


def _import_file(where: str) -> ModuleType:
    """Run the file with its folder first on the import path, as Python runs a script."""
    path = Path(where).expanduser().resolve(strict=True)
    _refuse_shadowed_modules(path)
    sys.path.insert(0, str(path.parent))
    # The path is part of the module's name, so that files of one name can be loaded side by side.
    name = f"_user_{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _refuse_shadowed_modules(path: Path) -> None:
    """Raise `ImportError` if a module beside `path` differs from an imported one of the same name.

    Python keeps one module for each name, so `path` would silently import the wrong one.
    """
    neighbours = {entry.stem for entry in path.parent.iterdir()} - sys.stdlib_module_names
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] not in neighbours - {path.stem, "__main__"}:
            continue
        imported = getattr(module, "__file__", None)
        if not imported:
            continue
        stem = path.parent.joinpath(*name.split("."))
        for local in (stem.with_suffix(".py"), stem / "__init__.py"):
            if local.is_file() and local.read_bytes() != Path(imported).read_bytes():
                raise ImportError(
                    f"{local} has the name of {imported}, which is in use: rename one"
                )
