"""A kernel that other kernels call is only translated. It is optimised, and becomes machine code, as part of them.

By itself, numba builds a function again at every level of the calls above it, which takes most of a first run.
"""

from typing import Any

from numba.core import codegen, compiler
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes


class _ForLinking(codegen.JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        # Left to itself, LLVM would inline a subroutine in some callers and not in others.
        for function in module.functions:
            if function.blocks and function.name.startswith("_ZN4dnml") and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)  # type: ignore[no-untyped-call]

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        for module, linkage in ((self._shared_module, "linkonce_odr"), (self._final_module, "available_externally")):
            for function in module.functions:
                if not function.is_declaration and function.linkage.name in ("external", "linkonce_odr"):
                    function.linkage = linkage


class PlainLoops(compiler.Compiler):
    """Without the passes that look for array expressions and closures. Kernels have none, and looking is slow."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)  # type: ignore[no-untyped-call]
        pipeline.passes = [step for step in pipeline.passes if step[0] not in (NopythonRewrites, InlineClosureLikes)]
        pipeline.finalize()
        return [pipeline]


class Translator(PlainLoops):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        library = _ForLinking(target.codegen(), "kernel")  # type: ignore[no-untyped-call]
        super().__init__(typing, target, library, *rest)  # type: ignore[no-untyped-call]
