"""Lets Python import any source file, by a module name that holds the file's path.

A process pool that does not fork sends a function by its module's name, and each child imports that
name. These names lie below this module, so a child imports it first, which installs the finder.
"""

import os
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

__path__: list[str] = []  # Only a package may have modules below it.


def module_name(path: Path) -> str:
    """Return the name that imports the file at an absolute path."""
    return f"{__name__}.x{bytes(path).hex()}"


class _FileImporter(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, encoded_path = name.rpartition(".x")
        if package != __name__:
            return None
        return spec_from_file_location(name, os.fsdecode(bytes.fromhex(encoded_path)), loader=self)

    def exec_module(self, module: ModuleType) -> None:
        # Python's own loader caches bytecode, which would hide an edit made within a second.
        path = Path(module.__file__ or "")
        exec(compile(path.read_bytes(), path, "exec"), vars(module))


sys.meta_path.append(_FileImporter())
