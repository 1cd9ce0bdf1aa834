"""How code gets compiled: `jitable` for the logic, `entry_point` for what Python calls."""

import hashlib
import logging
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

_DIGEST_LETTERS = 12
_OUR_IMPORTS = re.compile(r"^from (euchre_\S+) import (\([^)]*|.*)", re.MULTILINE)

log = logging.getLogger("euchre")


def jitable(function: F) -> F:
    """A plain Python function that compiled code can call too, on the CPU or the GPU."""
    _sources_digest(function.__module__)  # now, while the files are those that were imported
    return cast(F, register_jitable(function))


def inlined(function: F) -> F:
    """A `jitable` function on a path so hot that the call itself would show."""
    _sources_digest(function.__module__)
    return cast(F, register_jitable(forceinline=True)(function))


def entry_point(function: F) -> F:
    """Compile on first use and cache on disk. The GIL is released, so threads run in parallel."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        dispatcher._cache = _SourceAwareCache(function)
    except RuntimeError:
        _tell_once("No folder for compiled code is writable, so every start compiles. "
                   "Set NUMBA_CACHE_DIR to a writable folder.", logging.WARNING)  # fmt: skip
    return cast(F, dispatcher)


class _SourceAwareCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache watches one file. This one also watches all that the file imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # With the hash in the files' names, not even a half-written cache can serve old code.
        digest = _sources_digest(function.__module__)
        name = f"{self._impl.filename_base}-{digest[:_DIGEST_LETTERS]}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, digest)

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = super().load_overload(signature, context)
        if compiled is None:
            _tell_once("Compiling for this machine; later runs start at once.", logging.INFO)
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next start's time
            super().save_overload(signature, compiled)


@cache
def _sources_digest(module_name: str) -> str:
    """A hash of a module's source and that of each module of ours it imports, however remotely.

    So a module with compiled code imports by `from`, and from modules rather than from packages'
    `__init__`.
    """
    source = Path(sys.modules[module_name].__file__ or "").read_bytes()
    imported = set()
    for parent, names in _OUR_IMPORTS.findall(source.decode()):
        imported |= {parent} | {f"{parent}.{name}" for name in re.findall(r"\w+", names)}
    modules = (name for name in sorted(imported) if name in sys.modules)
    ours = [name for name in modules if not hasattr(sys.modules[name], "__path__")]
    return hashlib.sha256(source + "".join(map(_sources_digest, ours)).encode()).hexdigest()


@cache
def _tell_once(message: str, level: int) -> None:
    log.log(level, message)
