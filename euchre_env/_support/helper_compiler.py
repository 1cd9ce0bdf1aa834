"""A quicker compiler for helpers, the functions that only compiled code calls.

Left alone, Numba spends most of a first run on helpers, in three ways that gain nothing:

- It compiles a helper anew for each mix of integer widths and literals, and for each set of its
  callers' options. Here signed integers count as 64 bits wide, in which Numba does its integer
  arithmetic anyway. A helper is thus compiled once, unless it gets arrays of several types.
- It optimizes a helper and makes machine code for it. But it also copies the helper's LLVM code
  into each caller, and does both again there. Here both are left to the entry point.
- It searches each helper for closures to inline and array expressions to fuse. Ours are loops over
  scalars, so those two passes are left out.

The second saving overrides a private method. If Numba stops calling that, we lose only the time.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

_NEEDLESS_PASSES = (InlineClosureLikes, NopythonRewrites)
_results: dict[tuple[Callable[..., Any], tuple[types.Type, ...]], Any] = {}


class HelperCompiler(Compiler):  # type: ignore[misc]
    """The `pipeline_class` of a helper. The helper must inherit no options from its callers."""

    def define_pipelines(self) -> list[Any]:
        pipelines: list[Any] = super().define_pipelines()
        for pipeline in pipelines:
            pipeline.passes = [step for step in pipeline.passes if step[0] not in _NEEDLESS_PASSES]
        return pipelines

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        state.args = tuple(map(_widened, state.args))
        key = (function, state.args)
        if key not in _results:
            if hasattr(JITCodeLibrary, "_get_module_for_linking"):
                state.library = _LinkOnlyLibrary(state.targetctx.codegen(), function.__name__)
            _results[key] = super().compile_extra(function)
        # Numba writes its timings into each result's metadata, and refuses to do so twice.
        return _results[key]._replace(metadata={})


def _widened(argument_type: types.Type) -> types.Type:
    plain_type = types.unliteral(argument_type)
    return types.int64 if plain_type in types.signed_domain else plain_type


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Keeps a helper's code for its callers, and gives LLVM only the variables that Numba sets."""

    _variables = ""

    def add_ir_module(self, module: ir.Module) -> None:
        # Numba fills in each helper's environment pointer, which is a variable of this linkage.
        variables = (value for value in module.global_values if value.linkage == "common")
        self._variables += "".join(f"{variable}\n" for variable in variables)
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        self._finalized = True  # The next call would otherwise start finalizing again.
        self._get_module_for_linking()  # This keeps a copy of the code.
        self._final_module = binding.parse_assembly(self._variables)
