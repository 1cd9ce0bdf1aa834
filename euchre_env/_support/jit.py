"""How code gets compiled: `jitable` for the logic, `entry_point` for what Python calls."""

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
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from euchre_env._support.interrupts import interrupts_between_passes

F = TypeVar("F", bound=Callable[..., Any])

_DIGEST_LETTERS = 12
_IMPORTS = re.compile(r"^(?:from (\S+) )?import (\([^)]*|.*)", re.MULTILINE)

log = logging.getLogger("euchre")


def jitable(function: F) -> F:
    """A plain Python function that compiled code can call too, on the CPU or the GPU."""
    _sources_digest(function.__module__)  # now, while the files are those that were imported
    return cast(F, register_jitable(function))


def inlined(function: F) -> F:
    """A `jitable` function on a path so hot that the call itself would show."""
    _sources_digest(function.__module__)
    return cast(F, register_jitable(forceinline=True)(function))


def vectorized(function: F) -> F:
    """A `jitable` function whose sums of floats may be taken in any order."""
    _sources_digest(function.__module__)
    return cast(F, register_jitable(fastmath=True)(function))


def entry_point(function: F) -> F:
    """Compile on first use and cache on disk. The GIL is released, so threads run in parallel."""
    return compiled_by(numba.njit, function, nogil=True, error_model="numpy")


def without_dispatch(function: F, *examples: Any) -> F:
    """An entry point for arguments of just these types, which spares each call their check."""
    return cast(F, function.compile(tuple(map(numba.typeof, examples))))  # type: ignore[attr-defined]


def compiled_by(jit: Callable[..., Any], function: F, **options: Any) -> F:
    """`function` under one of Numba's decorators, with a disk cache that never serves old code."""
    # Numba watches only the function's own file, but it names its cache after the function.
    function.__qualname__ += f"_{_sources_digest(function.__module__)[:_DIGEST_LETTERS]}"
    try:
        dispatcher = jit(cache=True, **options)(function)
    except RuntimeError:
        _tell_once("No folder for compiled code is writable, so every start compiles. "
                   "Set NUMBA_CACHE_DIR to a writable folder.", logging.WARNING)  # fmt: skip
        dispatcher = jit(**options)(function)
    if hasattr(dispatcher, "compile"):  # Numba's CUDA simulator compiles nothing.
        dispatcher.compile = interrupts_between_passes()(dispatcher.compile)
    with suppress(AttributeError):  # these names are private, and the cache works without them
        dispatcher._cache._cache_file = _ForgivingFiles(dispatcher._cache._cache_file)
    return cast(F, dispatcher)


class _ForgivingFiles:
    """A function's cache files. A damaged one, or a full disk, costs only a compile."""

    def __init__(self, files: Any) -> None:
        self._load, self._save, self.flush = files.load, files.save, files.flush

    def load(self, *key: Any) -> Any:
        try:
            if (found := self._load(*key)) is not None:
                return found
        except (EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()
        _tell_once("Compiling for this machine; later runs start at once.", logging.INFO)
        return None

    def save(self, *entry: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            self._save(*entry)


@cache
def _sources_digest(module_name: str) -> str:
    """A hash of a module's source and that of each module of ours it imports, however remotely."""
    reached = [module_name]
    for name in reached:
        reached += [other for other in _imported_by(name) if other not in reached]
    return hashlib.sha256(b"".join(map(_source, sorted(reached)))).hexdigest()


@cache
def _source(module_name: str) -> bytes:
    return Path(sys.modules[module_name].__file__ or "").read_bytes()


@cache
def _imported_by(module_name: str) -> list[str]:
    def names() -> Iterator[str]:
        for parent, items in _IMPORTS.findall(_source(module_name).decode()):
            origin = parent and resolve_name(parent, sys.modules[module_name].__package__)
            for item in re.findall(r"([\w.]+)(?: as \w+)?", re.sub("#.*", "", items)):
                module = f"{origin}.{item}" if origin else item
                yield module if module in sys.modules else origin

    ours = (name for name in dict.fromkeys(names()) if name.startswith("euchre_"))
    return [name for name in ours if getattr(sys.modules.get(name), "__file__", None)]


@cache
def _tell_once(message: str, level: int) -> None:
    log.log(level, message)
