"""The decorators, and the whole-program build behind them.

Numba optimises and assembles every function together with all that it calls, so a move generator
under seven layers of search is built eight times. Here a kernel is only translated to LLVM, and
each entry is optimised once with every kernel under it made private. That also lets LLVM drop the
unused parts of array arguments.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding
from numba.core import codegen, compiler, registry, types

from ruleshift.kernel.cache import EntryCache

Array: TypeAlias = np.ndarray[Any, Any]
Function = TypeVar("Function", bound=Callable[..., Any])
as_int = cast(Callable[[Any], int], np.int64)
"""Widen to a signed word. Compiled `int()` keeps the narrow or unsigned type that it is given."""

OPTIONS: dict[str, Any] = {
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Enough to vectorise sums of floats; NaN and infinity keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz"},
}


class _Part(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A kernel's LLVM code, linked but neither optimised nor assembled."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Program(codegen.JITCodeLibrary):  # type: ignore[misc]
    """An entry's LLVM code, with everything that it calls."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = "internal"
        super()._optimize_final_module()


class PartCompiler(compiler.Compiler):  # type: ignore[misc]
    """Numba's pipeline, stopped before machine code."""

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        context = state.targetctx
        state.library = _Part(context.codegen(), function.__qualname__)
        state.flags.no_compile = state.flags.no_cpython_wrapper = True
        result = super().compile_extra(function)
        # Numba finds a callee by its machine code, a built-in method. Any unique one will do.
        stand_in = object().__sizeof__
        context.insert_user_function(stand_in, result.fndesc, [result.library])
        return result._replace(entry_point=stand_in)


class _ProgramCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Program(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        result = super().compile_extra(function)
        # Assembling a kernel would have done this. Without it, it cannot print or raise a value.
        for environment in result._find_referenced_environments():
            result.codegen.set_env(environment.env_name, environment)
        return result


class KernelDispatcher(registry.CPUDispatcher):  # type: ignore[misc]
    """What @kernel makes of a function."""

    def __call__(self, *args: Any) -> Any:
        return self.py_func(*args)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Without this, each constant argument would compile a copy of its own.
        return super().get_call_template([types.unliteral(arg) for arg in args], kws)


def _part(function: Function, **options: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    part = KernelDispatcher(function, targetoptions=OPTIONS | options, pipeline_class=PartCompiler)
    return cast(Function, part)


def kernel(function: Function) -> Function:
    """Make `function` callable from compiled code."""
    return _part(function, forceinline=False)


def inline(function: Function) -> Function:
    """Make `function` a kernel that is always merged into its caller."""
    return _part(function, forceinline=True)


def entry(function: Function) -> Function:
    """Compile `function` for calls from Python."""
    if numba.config.DISABLE_JIT:
        return function
    program = registry.CPUDispatcher(
        function, targetoptions=OPTIONS | {"nogil": True}, pipeline_class=_ProgramCompiler
    )
    program._cache = EntryCache(function)
    return cast(Function, program)
