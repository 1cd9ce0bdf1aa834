"""Importing a user's function or class that is named as `PATH.py:NAME` or `MODULE:NAME`.

A network, a reward or an algorithm is imported into the calling process. `PATH.py` is run anew for
each training, but Python imports any other module only once. If you edit one beside it, or the
module of `MODULE:NAME`, an error tells you to restart Python. For the same reason, one process
cannot load two of your files if their folders hold different helper modules of the same name.

A class that a notebook or a script defines can be trained as `__main__:Net`, but no other process
has it. Put it in a file, and use `copy_checkpoint` to name that file.
"""

import importlib
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from euchre_env._support.user_files import module_name
from euchre_env.errors import EuchreError

# What each file beside a user's code held when that code was last loaded.
_known_sources: dict[Path, bytes] = {}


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
    if hasattr(module, name):
        return getattr(module, name)
    if where == "__main__":
        raise EuchreError(
            f"cannot load {spec}: only the script or notebook that defined {name} has it. Put it "
            f"in a file, and name it as PATH.py:{name} or import it into your script"
        )
    raise EuchreError(f"cannot load {spec}: {where} defines no {name!r}")


def _import_module(name: str) -> ModuleType:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    folder = _folder_of(name.partition(".")[0])
    if folder is None:
        return importlib.import_module(name)
    with _watching_for_edits(folder):
        return importlib.import_module(name)


def _folder_of(package: str) -> Path | None:
    """Find the folder that holds a module or a package, unless it is an installed library."""
    found = PathFinder.find_spec(package)
    if found is None:
        return None
    folder = Path(next(iter(found.submodule_search_locations or [found.origin or ""]))).parent
    return folder if folder.is_dir() and str(folder) not in site.getsitepackages() else None


def _import_file(where: str) -> ModuleType:
    """Run the file anew, with its folder first on the import path, as Python runs a script."""
    path = Path(where).expanduser().resolve(strict=True)
    _refuse_shadowed_modules(path)
    sys.path.insert(0, str(path.parent))
    sys.modules.pop(module_name(path), None)
    with _watching_for_edits(path.parent, rerun=path):
        return importlib.import_module(module_name(path))


def _refuse_shadowed_modules(path: Path) -> None:
    """Raise `ImportError` if a module beside `path` differs from an imported one of the same name.

    Python keeps one module for each name, so `path` would silently import the wrong one.
    """
    for local, imported in _imported_namesakes(path.parent):
        if local not in (path, imported) and local.read_bytes() != _source_in_use(imported):
            raise ImportError(f"{local} has the name of {imported}, which is in use: rename one")


@contextmanager
def _watching_for_edits(folder: Path, rerun: Path | None = None) -> Iterator[None]:
    """Refuse to load code from `folder` once an imported module there has been edited.

    Python would go on using the old code. The file `rerun` is exempt, as it is run anew.
    """
    in_use = _modules_in_use(folder)
    for path in in_use - {rerun}:
        if path.read_bytes() != _source_in_use(path):
            raise ImportError(f"{path} has changed since it was imported: restart Python")
    try:
        yield
    finally:
        # The code may import its other neighbours later, from inside a function.
        neighbours = {path.resolve() for path in folder.glob("*.py")}
        for path in (neighbours | _modules_in_use(folder)) - (in_use & _known_sources.keys()):
            with suppress(OSError):
                _known_sources[path] = path.read_bytes()


def _source_in_use(path: Path) -> bytes:
    return _known_sources[path] if path in _known_sources else path.read_bytes()


def _modules_in_use(folder: Path) -> set[Path]:
    return {local for local, imported in _imported_namesakes(folder) if local == imported}


def _imported_namesakes(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Yield each file in `folder` whose name is imported, and the file that it was read from."""
    names = {entry.stem for entry in folder.iterdir()} - sys.stdlib_module_names - {"__main__"}
    for name, module in list(sys.modules.items()):
        imported = name.partition(".")[0] in names and getattr(module, "__file__", None)
        if not imported:
            continue
        stem = folder.joinpath(*name.split("."))
        for local in (stem.with_suffix(".py"), stem / "__init__.py"):
            if local.is_file():
                yield local.resolve(), Path(imported).resolve()
