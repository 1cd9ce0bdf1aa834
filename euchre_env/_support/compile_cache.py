"""Numba's disk cache, adapted so that it never serves stale code and never stops a program.

Numba notices a change only in the file that defines a function, but compiled code also contains
the functions and constants that the file imports. So the cache is keyed by all those sources.
"""

import hashlib
import logging
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

_HASH_DIGITS = 12
_DAMAGED_FILE_ERRORS = (EOFError, pickle.UnpicklingError)

# Parsing every module with `ast` would slow each start, so patterns find the top-level imports.
_IMPORT_STATEMENT = re.compile(r"^(?:from (\S+) )?import (\([^)]*|.*)", re.MULTILINE)
_IMPORTED_NAME = re.compile(r"([\w.]+)(?: as \w+)?")
_COMMENT = re.compile("#.*")

log = logging.getLogger("euchre")


def cached_dispatcher(jit: Callable[..., Any], function: Callable[..., Any], **options: Any) -> Any:
    """Apply the Numba decorator `jit`, with a disk cache if any folder for one is writable."""
    # Numba names the cache files after the function, so a hash in the name keys the cache.
    function.__qualname__ += f"_{sources_hash(function.__module__)[:_HASH_DIGITS]}"
    try:
        dispatcher = jit(cache=True, **options)(function)
    except RuntimeError:
        _log_once(
            logging.WARNING,
            "No folder for compiled code is writable, so every start compiles. "
            "Set NUMBA_CACHE_DIR to a writable folder.",
        )
        return jit(**options)(function)
    # These attributes are private to Numba. If they go away, the cache still works.
    with suppress(AttributeError):
        dispatcher._cache._cache_file = _FaultTolerantCacheFile(dispatcher._cache._cache_file)
    return dispatcher


@cache
def sources_hash(module_name: str) -> str:
    """Hash a module's source, and that of each of our modules that it imports, even indirectly."""
    modules = {module_name}
    unvisited = [module_name]
    while unvisited:
        new_modules = _our_imports(unvisited.pop()) - modules
        modules |= new_modules
        unvisited.extend(new_modules)
    sources = b"".join(_source(name) for name in sorted(modules))
    return hashlib.sha256(sources).hexdigest()


class _FaultTolerantCacheFile:
    """Wraps Numba's `IndexDataCacheFile`, so that damage or a full disk costs only a compile."""

    def __init__(self, cache_file: Any) -> None:
        self._cache_file = cache_file

    def load(self, key: Any) -> Any:
        """Return the cached code for the argument types and processor in `key`, or else None."""
        try:
            entry = self._cache_file.load(key)
        except _DAMAGED_FILE_ERRORS:
            entry = None
            with suppress(OSError):
                self.flush()
        # Two processes that save at once can choose one file for the code of different keys.
        if entry and entry[0] == key:
            return entry[1]
        _log_once(logging.INFO, "Compiling for this machine; each feature needs that once.")
        return None

    def save(self, key: Any, code: Any) -> None:
        with suppress(OSError, *_DAMAGED_FILE_ERRORS):
            self._cache_file.save(key, (key, code))

    def flush(self) -> None:
        """Empty this function's cache."""
        self._cache_file.flush()


@cache
def _source(module_name: str) -> bytes:
    return Path(sys.modules[module_name].__file__ or "").read_bytes()


@cache
def _our_imports(module_name: str) -> frozenset[str]:
    """Find the modules of this project, with a source file, that a module imports directly."""
    ours = (name for name in _imports(module_name) if name.startswith("euchre_"))
    return frozenset(name for name in ours if getattr(sys.modules.get(name), "__file__", None))


def _imports(module_name: str) -> Iterator[str]:
    """Yield the full name of each module that a module imports at its top level."""
    package = sys.modules[module_name].__package__
    for origin, names in _IMPORT_STATEMENT.findall(_source(module_name).decode()):
        imported_names = _IMPORTED_NAME.findall(_COMMENT.sub("", names))
        if not origin:
            yield from imported_names
            continue
        parent = resolve_name(origin, package)
        for name in imported_names:
            # In `from parent import name`, the name is either a submodule or part of the parent.
            submodule = f"{parent}.{name}"
            yield submodule if submodule in sys.modules else parent


@cache
def _log_once(level: int, message: str) -> None:
    log.log(level, message)
