"""Vectors of LANES numbers, for the network's inner loops on a CPU.

Rows are too short for Numba's automatic vectoriser, whose set-up would cost more than the work.
LLVM maps these vectors onto whatever the processor has. Interpreted, they are NumPy arrays.
Offsets count elements from the start of a contiguous array of any shape.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.typing import templates
from numba.extending import lower_builtin, register_model, type_callable

from ruleshift.kernel.compiler import Array, Function

LANES = 32
_I32 = ir.IntType(32)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.element = dtype
        super().__init__(f"vector({dtype})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def _compiled(
    typer: Callable[..., Any], build: Callable[..., Any], arguments: int
) -> Callable[[Function], Function]:
    """Give a NumPy function a compiled twin: build(context, builder, types, *values)."""

    def decorate(function: Function) -> Function:
        type_callable(function)(lambda _: typer)
        lower_builtin(function, *[types.Any] * arguments)(
            lambda context, builder, signature, args: build(context, builder, signature.args, *args)
        )
        return function

    return decorate


def _address(context: Any, builder: Any, kinds: Any, array: Any, offset: Any, lanes: int) -> Any:
    data = context.make_array(kinds[0])(context, builder, array).data
    first = builder.gep(data, [context.cast(builder, offset, kinds[1], types.intp)])
    element = context.get_data_type(kinds[0].dtype)
    return builder.bitcast(first, ir.VectorType(element, lanes).as_pointer())


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(_I32, len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, mask)


def _repeat(builder: Any, number: Any) -> Any:
    single = builder.insert_element(ir.VectorType(number.type, 1)(ir.Undefined), number, _I32(0))
    return _pick(builder, single, [0] * LANES)


def _is_float(vector: Any) -> bool:
    return not isinstance(vector.type.element, ir.IntType)


def _load(context: Any, builder: Any, kinds: Any, array: Any, offset: Any) -> Any:
    return builder.load(_address(context, builder, kinds, array, offset, LANES), align=1)


@_compiled(lambda array, offset: _Vector(array.dtype), _load, 2)
def load(array: Array, offset: int) -> Any:
    return array.reshape(-1)[offset : offset + LANES].copy()


def _store(context: Any, builder: Any, kinds: Any, array: Any, offset: Any, vector: Any) -> Any:
    builder.store(vector, _address(context, builder, kinds, array, offset, LANES), align=1)
    return context.get_dummy_value()


@_compiled(lambda array, offset, vector: types.none, _store, 3)
def store(array: Array, offset: int, vector: Any) -> None:
    array.reshape(-1)[offset : offset + LANES] = vector


@_compiled(lambda number: _Vector(number), lambda _, builder, __, x: _repeat(builder, x), 1)
def repeat(number: Any) -> Any:
    """A vector with `number`, whose type it takes, in every lane."""
    return np.full(LANES, number)


def _rectify(context: Any, builder: Any, kinds: Any, vector: Any) -> Any:
    zero = vector.type(None)
    compare = builder.fcmp_ordered if _is_float(vector) else builder.icmp_signed
    return builder.select(compare(">", vector, zero), vector, zero)


@_compiled(lambda vector: vector, _rectify, 1)
def rectify(vector: Any) -> Any:
    return np.maximum(vector, 0)


def _to_float(context: Any, builder: Any, kinds: Any, vector: Any) -> Any:
    return builder.sitofp(vector, ir.VectorType(ir.FloatType(), LANES))


@_compiled(lambda vector: _Vector(types.float32), _to_float, 1)
def to_float(vector: Any) -> Any:
    return vector.astype(np.float32)


def _total(context: Any, builder: Any, kinds: Any, vector: Any) -> Any:
    kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), vector.type])
    add = cgutils.get_or_insert_function(
        builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32"
    )
    return builder.call(add, [ir.FloatType()(-0.0), vector], fastmath=("reassoc",))


@_compiled(lambda vector: types.float32, _total, 1)
def total(vector: Any) -> float:
    """The sum of a float32 vector's lanes."""
    return vector.sum()


def _differences(context: Any, builder: Any, kinds: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.icmp_signed("!=", left, right), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


@_compiled(lambda left, right: types.int64, _differences, 2)
def differences(left: Any, right: Any) -> int:
    """A word with bit i set where two integer vectors differ in lane i."""
    return sum(1 << int(lane) for lane in np.flatnonzero(left != right))


def _weigh_pair(
    context: Any, builder: Any, kinds: Any, table: Any, offset: Any, numbers: Any, index: Any
) -> Any:
    # LLVM turns this shape into one multiply-and-add instruction (pmaddwd, vpdpwssd).
    weights = builder.load(_address(context, builder, kinds[:2], table, offset, 2 * LANES), align=1)
    pair = builder.bitcast(
        _address(context, builder, kinds[2:], numbers, index, 2), _I32.as_pointer()
    )
    inputs = builder.bitcast(_repeat(builder, builder.load(pair, align=1)), weights.type)
    wide = ir.VectorType(_I32, 2 * LANES)
    products = builder.mul(builder.sext(weights, wide), builder.sext(inputs, wide))
    even, odd = (_pick(builder, products, list(range(i, 2 * LANES, 2))) for i in (0, 1))
    return builder.add(even, odd)


@_compiled(lambda weights, offset, inputs, index: _Vector(types.int32), _weigh_pair, 4)
def weigh_pair(weights: Array, offset: int, inputs: Array, index: int) -> Any:
    """int16[LANES, 2] of `weights` times two neighbouring int16 `inputs`, as an int32 vector."""
    block = weights.reshape(-1)[offset : offset + 2 * LANES].reshape(LANES, 2)
    return block.astype(np.int32) @ inputs.reshape(-1)[index : index + 2].astype(np.int32)


def _arithmetic(name: str, *operators: Any) -> None:
    class Typer(templates.AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, _: Any) -> Any:
            if isinstance(args[0], _Vector) and args[0] == args[-1]:
                return args[0](*args)
            return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if _is_float(args[0]):
            return getattr(builder, f"f{name}")(*args, flags=("contract",))
        return getattr(builder, name)(*args)

    for symbol in operators:
        templates.infer_global(symbol)(Typer)
        lower_builtin(symbol, _Vector, _Vector)(build)


_arithmetic("add", operator.add, operator.iadd)
_arithmetic("sub", operator.sub, operator.isub)
_arithmetic("mul", operator.mul)
