"""Private imports for a user's code, so that two versions of it can run in one process."""

import hashlib
import importlib
import sys
import threading
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from euchre_agents.external.libraries import holds_libraries, is_library, package_of


class Namespace:
    """The modules in a folder, each read afresh, and the `sys.path` that they see.

    They are in `sys.modules` only during `call`, under their usual names, so that late imports,
    `import_module` and pickles all find the right version. Libraries are shared.
    """

    def __init__(self, folder: Path) -> None:
        importlib.invalidate_caches()
        self._folder, self._inherited = str(folder), set(sys.path)
        self._path = [*sys.path, self._folder]
        entries = (entry for entry in folder.iterdir() if entry.suffix in ("", ".py"))
        self._packages = {entry.stem for entry in entries if self._find_package(entry.stem)}
        self._names: set[str] = set()
        self._modules: dict[str, ModuleType] = {}
        self._sources: set[tuple[str, str]] = set()

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Threads may be inside one namespace together; those for another wait."""
        thread = threading.get_ident()
        with _door:
            _door.wait_for(lambda: self._admits(thread))
            _inside.append((thread, self))
            _switch_to(self)
        try:
            return function(*arguments)
        finally:
            with _door:
                _inside.remove((thread, self))
                _switch_to(_inside[-1][1] if _inside else None)
                _door.notify_all()

    def run_file(self, path: Path) -> ModuleType:
        name = f"_user_{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
        loader = _FreshLoader(name, str(path), self._sources)
        spec = spec_from_file_location(name, path, loader=loader)
        assert spec is not None  # as it has a loader
        self._names.add(name)
        self._packages.add(name)
        self._modules[name] = module = module_from_spec(spec)
        self.call(loader.exec_module, module)
        return module

    def share(self) -> None:
        """Offer the modules to code that runs outside `call`, where their names are free."""
        for name, module in self._modules.items():
            sys.modules.setdefault(name, module)
        if self._folder not in sys.path:
            sys.path.append(self._folder)

    def sources(self) -> list[tuple[str, str]]:
        """The name and hash of each file that has run."""
        return sorted(self._sources)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python asks this first about every new import during `call`."""
        if path is None:
            spec = self._find_package(name)
        else:
            spec = PathFinder.find_spec(name, path) if package_of(name) in self._names else None
        if spec is None:
            return None
        self._names.add(name)
        self._packages.add(package_of(name))
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FreshLoader(name, spec.loader.path, self._sources)
        elif spec.submodule_search_locations:  # or Python would merge the versions' folders
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        return spec

    def _find_package(self, name: str) -> ModuleSpec | None:
        if not name.isidentifier() or name == "__main__" or is_library(name):
            return None
        added = [path for path in self._path if path not in self._inherited]
        folders = [folder for folder in (*added, self._folder) if not holds_libraries(folder)]
        return PathFinder.find_spec(name, folders)

    def _admits(self, thread: int) -> bool:
        nested = any(other == thread for other, _ in _inside)
        return nested or all(namespace is self for _, namespace in _inside)

    def _install(self) -> None:
        clashes = sys.modules.keys() & self._packages
        hidden = [name for name in [*sys.modules] if package_of(name) in clashes] if clashes else []
        self._outside = sys.path, {name: sys.modules.pop(name) for name in hidden}
        sys.path = self._path
        sys.modules.update(self._modules)
        sys.meta_path.insert(0, self)

    def _uninstall(self) -> None:
        sys.meta_path.remove(self)
        self._modules = {name: sys.modules.pop(name) for name in self._names if name in sys.modules}
        self._path = sys.path
        sys.path, hidden = self._outside
        sys.modules.update(hidden)


class _FreshLoader(SourceFileLoader):
    """Runs the bytes that it hashes. A `.pyc` would miss an edit made within the second."""

    def __init__(self, name: str, path: str, sources: set[tuple[str, str]]) -> None:
        super().__init__(name, path)
        self._sources = sources

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        self._sources.add((Path(self.path).name, hashlib.sha256(source).hexdigest()))
        return self.source_to_code(source, self.path)


_door = threading.Condition()
_inside: list[tuple[int, Namespace]] = []  # by thread
_installed: Namespace | None = None


def _switch_to(namespace: Namespace | None) -> None:
    global _installed
    if namespace is not _installed:
        if _installed:
            _installed._uninstall()
        if namespace:
            namespace._install()
        _installed = namespace
