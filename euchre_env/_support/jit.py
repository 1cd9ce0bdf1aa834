"""Numba decorators: `jitable` marks the logic, and `entry_point` marks what Python calls."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from euchre_env._support.compile_cache import cached_dispatcher, sources_hash
from euchre_env._support.helper_compiler import HelperCompiler
from euchre_env._support.interrupts import interrupts_between_passes

F = TypeVar("F", bound=Callable[..., Any])

# Only a function that is passed as a value needs this wrapper, and building it takes time.
_NO_C_WRAPPER = {"no_cfunc_wrapper": True}


def jitable(function: F) -> F:
    """Keep `function` plain Python, and let compiled code call it too, on the CPU or the GPU."""
    return _register(function)


def inlined(function: F) -> F:
    """Make `function` jitable and always inline it, for paths where a call would be costly."""
    return _register(function, forceinline=True)


def vectorized(function: F) -> F:
    """Make `function` jitable and let it sum floats in any order, so that it can use SIMD."""
    return _register(function, fastmath=True)


def entry_point(function: F) -> F:
    """Compile `function` on first use and cache it on disk. It runs without the GIL."""
    return compiled_by(numba.njit, function, nogil=True, error_model="numpy", **_NO_C_WRAPPER)


def without_dispatch(function: F, *examples: Any) -> F:
    """Specialise an entry point to the types of `examples`. Calls then skip the type check."""
    if numba.config.DISABLE_JIT:
        return function
    argument_types = tuple(numba.typeof(example) for example in examples)
    return cast(F, function.compile(argument_types))  # type: ignore[attr-defined]


def compiled_by(jit: Callable[..., Any], function: F, **options: Any) -> F:
    """Apply one of Numba's decorators, with a disk cache and a compile that Ctrl-C can stop."""
    dispatcher = cached_dispatcher(jit, function, **options)
    if hasattr(dispatcher, "compile"):  # The CUDA simulator and NUMBA_DISABLE_JIT compile nothing.
        dispatcher.compile = interrupts_between_passes()(dispatcher.compile)
    return cast(F, dispatcher)


def _register(function: F, **options: bool) -> F:
    # Hash the sources now. By the time a caller is compiled, the files may have been edited.
    sources_hash(function.__module__)
    decorator = register_jitable(**options, **_NO_C_WRAPPER, pipeline_class=HelperCompiler)
    return cast(F, decorator(function))
