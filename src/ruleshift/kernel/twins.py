"""Python functions with a twin in LLVM, which compiled code runs in their place."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing import templates
from numba.extending import lower_builtin, typeof_impl

from ruleshift.kernel.compiler import Function


class Constant(int):
    """An `int` that kernels see as another type, which a subclass names as its `kind`."""

    kind: Any


typeof_impl.register(Constant)(lambda constant, _: constant.kind)


def declare(function: Any, signature_for: Callable[[Any], Any]) -> None:
    """Let kernels call `function` with the types for which `signature_for` gives a signature."""

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, given: Any, _: Any) -> Any:
            return signature_for(given)

    templates.infer_global(function, types.Function(Template))


def twin(build: Callable[..., Any], result: Any, *kinds: Any) -> Callable[[Function], Function]:
    """Give a function or an operator the code that `build(builder, *arguments)` writes.

    result: a Numba type, or a function that finds it from the types of the arguments.
    kinds: for each argument a type, to which others of its class are converted, or a class of
    types. An array arrives as the address of its first element.
    """
    classes = [kind if isinstance(kind, type) else type(kind) for kind in kinds]

    def signature_for(given: Any) -> Any:
        if len(given) != len(kinds) or not all(map(isinstance, given, classes)):
            return None
        taken = [types.unliteral(g) if isinstance(k, type) else k for g, k in zip(given, kinds)]
        return (result if isinstance(result, types.Type) else result(*taken))(*taken)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = [
            context.make_array(given)(context, builder, arg).data if kind is types.Array else arg
            for arg, given, kind in zip(args, signature.args, kinds)
        ]
        built = build(builder, *values)
        return context.get_dummy_value() if result == types.none else built

    def decorate(function: Function) -> Function:
        declare(function, signature_for)
        lower_builtin(function, *classes)(lower)
        return function

    return decorate


def for_gpu(builder: Any) -> bool:
    """Whether the code is for NVIDIA's compiler, which lacks LLVM's intrinsics on vectors."""
    return builder.module.triple.startswith("nvptx")


def call_intrinsic(builder: Any, name: str, result: Any, *args: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args, **options)


def lanes_of(builder: Any, vector: Any) -> list[Any]:
    return [builder.extract_element(vector, cgutils.int32_t(i)) for i in range(vector.type.count)]


def pick_lanes(builder: Any, low: Any, high: Any, lanes: Any) -> Any:
    """A vector of these lanes of `low` and `high` laid end to end."""
    return builder.shuffle_vector(
        low, high, ir.VectorType(cgutils.int32_t, len(lanes))(list(lanes))
    )


def splat(builder: Any, number: Any, lanes: int) -> Any:
    """A vector with `number` in every lane."""
    empty = ir.VectorType(number.type, 1)(ir.Undefined)
    single = builder.insert_element(empty, number, cgutils.int32_t(0))
    return pick_lanes(builder, single, single, [0] * lanes)


def _alignment(address: Any) -> int:
    """That of an element. A GPU would read memory of unknown alignment a byte at a time."""
    element = address.type.pointee
    return element.width // 8 if isinstance(element, ir.IntType) else 4


def load_as(builder: Any, kind: Any, address: Any) -> Any:
    """Read a vector or a wide integer from an array of integers or float32."""
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=_alignment(address))


def store_at(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), _alignment(address))
