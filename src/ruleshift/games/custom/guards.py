"""The compiler for designers' functions: ordinary Numba, with every slip caught where it happens.

Random play cannot reach every position, so the guards are never taken off. Whatever goes wrong, in
a check or hours into a study, raises a Fault with the line.
"""

import functools
import re
from collections.abc import Callable
from typing import Any

from numba.core import (
    callconv,
    cgutils,
    compiler_machinery,
    config,
    cpu,
    ir,
    lowering,
    typed_passes,
    types,
)

from ruleshift.games.custom.explain import explained, line_of, marked, plain_reason
from ruleshift.games.custom.faults import Fault
from ruleshift.kernel.compiler import OPTIONS, Function, KernelDispatcher, PartCompiler

_OUTSIDE = "an index on this line is out of bounds"
_OVERFLOW = "this line stores a value that is not a whole number from -32768 to 32767"
_RANDOM = "this line uses chance, so the game is not deterministic. Games must have none"
_READ_ONLY = "this line changes the rules. Everything that changes must be in the state"


class _Guarded(KernelDispatcher):
    """A function whose errors already name their line."""

    file: int | None = None
    complaint = ""

    def compile(self, signature: Any) -> Any:
        try:
            return super().compile(signature)
        except Exception as error:  # Numba reports what it cannot do with errors of many classes.
            line, reason = explained(error) or (0, self.complaint or plain_reason(error))
            if self.file is not None:
                line = line or line_of(error, reason, self.py_func)
            raise marked(line, reason) from None


def guarded(function: Function, file: int) -> Function:
    """Make a designer's function a kernel."""
    pipeline = functools.partial(_Compiler, file)
    return _compiled(function, _Guarded, pipeline, file=file)


def helper(function: Function) -> Function:
    """Make a kernel for designers to call. It may allocate, and its errors blame their line."""
    return _compiled(function, KernelDispatcher, PartCompiler)


def verifier(complaint: str) -> Callable[[Function], Function]:
    """Make a kernel that raises Faults itself. `complaint` is for values of the wrong type."""
    return lambda function: _compiled(function, _Guarded, PartCompiler, complaint=complaint)


def _compiled(function: Function, kind: type, pipeline: Any, **attributes: Any) -> Function:
    if config.DISABLE_JIT:
        return function
    options = {"_nrt": True, "boundscheck": True, "error_model": "python", "forceinline": False}
    dispatcher = kind(function, targetoptions=OPTIONS | options, pipeline_class=pipeline)
    vars(dispatcher).update(attributes)
    return dispatcher


class _Convention(callconv.CPUCallConv):  # type: ignore[misc]
    """Turns each way of leaving a designer's function by an error into a Fault."""

    def return_user_exc(
        self, builder: Any, exc: Any, exc_args: Any = None, loc: Any = None, func_name: Any = None
    ) -> None:
        lower = self.context.lower
        if builder is lower.builder and exc is not Fault:
            detail = ": ".join(map(str, [getattr(exc, "__name__", "error"), *(exc_args or ())]))
            exc, exc_args = Fault, lower.blame(_OUTSIDE if exc is IndexError else detail)
        super().return_user_exc(builder, exc, exc_args)

    def return_dynamic_user_exc(self, builder: Any, exc: Any, *args: Any, **kws: Any) -> None:
        if builder is self.context.lower.builder:
            self.return_user_exc(builder, exc)
        else:
            super().return_dynamic_user_exc(builder, exc, *args, **kws)

    def return_status_propagate(self, builder: Any, status: Any) -> None:
        lower = self.context.lower
        if builder is lower.builder and lower.failure:
            self.set_static_user_exc(builder, Fault, lower.blame(lower.failure))
            status = status._replace(excinfoptr=self.check_try_status(builder).excinfo)
        super().return_status_propagate(builder, status)


class _Context(cpu.CPUContext):  # type: ignore[misc]
    call_conv = property(_Convention)


class _Lower(lowering.Lower):  # type: ignore[misc]
    def init(self) -> None:
        super().init()
        self.failure = ""
        """What to say if the present instruction passes on an error; empty to keep its own."""
        self.context.__class__, self.context.lower = _Context, self
        self.context.error_model = callconv.create_error_model("python", self.context)

    def blame(self, problem: str) -> tuple[int, int, str]:
        return self.metadata["file"], self.loc.line, problem

    def lower_inst(self, inst: Any) -> None:
        self.failure = "this line failed: look for an index out of bounds or an empty list"
        if isinstance(inst, ir.Assign) and getattr(inst.value, "op", "") == "call":
            self._note_call(self.typeof(inst.value.func.name))
        elif isinstance(inst, ir.SetItem | ir.StaticSetItem):
            self._guard_store(self.typeof(inst.target.name), inst.value)
        elif isinstance(inst, ir.SetAttr):
            self._refuse(_READ_ONLY)
        super().lower_inst(inst)

    def _note_call(self, callee: Any) -> None:
        if isinstance(callee, types.Dispatcher) and isinstance(callee.dispatcher, _Guarded):
            self.failure = ""
        elif isinstance(callee, types.Dispatcher):
            self.failure = f"{callee.dispatcher.__name__}() was given something out of bounds"
        elif re.search(r"\b(Random|RandomState|random)\b", repr(getattr(callee, "typing_key", ""))):
            self._refuse(_RANDOM)

    def _guard_store(self, target: Any, value: Any) -> None:
        given = self.typeof(value.name)
        if getattr(target, "dtype", None) == types.int16 and isinstance(given, types.Number):
            number, builder = self.loadvar(value.name), self.builder
            wide = types.float64 if isinstance(given, types.Float) else types.int64
            stored = self.context.cast(builder, number, given, types.int16)
            before = self.context.cast(builder, number, given, wide)
            after = self.context.cast(builder, stored, types.int16, wide)
            compare = builder.fcmp_unordered if wide == types.float64 else builder.icmp_signed
            with cgutils.if_unlikely(builder, compare("!=", before, after)):
                self.return_exception(Fault, self.blame(_OVERFLOW))

    def _refuse(self, reason: str) -> None:
        raise marked(self.loc.line, reason)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    _name = "guarded_lowering"
    lowering_class = _Lower


class _Compiler(PartCompiler):
    def __init__(self, file: int, *args: Any) -> None:
        super().__init__(*args)
        self.state.metadata["file"] = file

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes[:] = [
            (_Lowering if step is typed_passes.NativeLowering else step, label)
            for step, label in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
