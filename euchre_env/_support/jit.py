"""Numba decorators: `jitable` marks the logic, and `entry_point` marks what Python calls."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from euchre_env._support.compile_cache import cached_dispatcher, sources_hash
from euchre_env._support.helper_compiler import HelperCompiler
from euchre_env._support.interrupts import interrupts_between_passes
from euchre_env._support.spinner import spinner

F = TypeVar("F", bound=Callable[..., Any])

# Only a function that is passed as a value needs the C wrapper, and building it takes time.
# NumPy's error model leaves out the check for a zero before each division.
_SHARED_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy"}
# A helper would inherit these two from whichever caller is compiled first.
_NOT_INHERITED = {"forceinline": False, "fastmath": False}
HELPER_OPTIONS = _SHARED_OPTIONS | _NOT_INHERITED | {"pipeline_class": HelperCompiler}


def jitable(function: F) -> F:
    """Keep `function` plain Python, and let compiled code call it too, on the CPU or the GPU."""
    return _register(function)


def inlined(function: F) -> F:
    """Make `function` jitable and always inline it, for paths where a call would be costly."""
    return _register(function, forceinline=True)


def vectorized(function: F) -> F:
    """Make `function` jitable and let it reorder sums for SIMD. Its floats must all be finite."""
    return _register(function, fastmath=True)


def entry_point(function: F) -> F:
    """Compile `function` on first use and cache it on disk. It runs without the GIL."""
    return compiled_by(numba.njit, function, nogil=True, **_SHARED_OPTIONS)


def without_dispatch(function: F, *examples: Any) -> F:
    """Compile `function` now, for the types of `examples`, as an entry point that is quick to call.

    A call neither checks the types nor releases the GIL, so this suits only very short work.
    """
    if numba.config.DISABLE_JIT:
        return function
    dispatcher: Any = compiled_by(numba.njit, function, **_SHARED_OPTIONS)
    return cast(F, dispatcher.compile(tuple(map(numba.typeof, examples))))


def compiled_by(jit: Callable[..., Any], function: F, **options: Any) -> F:
    """Apply one of Numba's decorators, with a disk cache and a compile that Ctrl-C can stop."""
    dispatcher = cached_dispatcher(jit, function, **options)
    if hasattr(dispatcher, "compile"):  # The CUDA simulator and NUMBA_DISABLE_JIT compile nothing.
        dispatcher.compile = _compiling()(dispatcher.compile)
    return cast(F, dispatcher)


@contextmanager
def _compiling() -> Iterator[None]:
    # The compiler makes millions of objects, and scanning them for garbage took 7% of its time.
    was_collecting = gc.isenabled()
    if was_collecting:  # Otherwise another thread may be about to turn collection on again.
        gc.disable()
    try:
        with interrupts_between_passes(), spinner():
            yield
    finally:
        if was_collecting:
            gc.enable()


def _register(function: F, **options: bool) -> F:
    # Hash the sources now. By the time a caller is compiled, the files may have been edited.
    sources_hash(function.__module__)
    return cast(F, register_jitable(**HELPER_OPTIONS | options)(function))
