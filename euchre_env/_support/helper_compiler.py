"""A quicker compiler for helpers, the functions that only compiled code calls.

Numba optimizes every function and makes machine code for it. But it also copies a helper's LLVM
code into each caller, and optimizes it again there. This compiler leaves both steps to the entry
point, which saves about a fifth of a first run.

It overrides two private methods. If Numba stops calling them, helpers are compiled in full again.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class HelperCompiler(Compiler):  # type: ignore[misc]
    """The `pipeline_class` of a helper."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        if hasattr(JITCodeLibrary, "_get_module_for_linking"):
            self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), "helper")


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """The entry point optimizes the helper's code together with its own."""

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # This keeps a copy of the code for the callers.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM makes no machine code for these.
        super()._finalize_specific()
