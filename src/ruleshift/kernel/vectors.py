"""Vectors of LANES numbers, for the network's inner loops on a CPU.

Rows are too short for Numba's automatic vectoriser, whose set-up would cost more than the work.
LLVM maps these vectors onto whatever the processor has. Interpreted, they are NumPy arrays.
Offsets count elements from the start of a contiguous array of any shape.
"""

import functools
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.datamodel import models
from numba.extending import register_model

from ruleshift.kernel.compiler import Array
from ruleshift.kernel.twins import (
    call_intrinsic,
    for_gpu,
    lanes_of,
    load_as,
    pick_lanes,
    splat,
    store_at,
    twin,
)

LANES = 32
_I32, _FLOAT = ir.IntType(32), ir.FloatType()
_PLACE = (types.Array, types.int64)
"""An array and an offset."""


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.element = dtype
        super().__init__(f"vector({dtype})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def _is_float(vector: Any) -> bool:
    return not isinstance(vector.type.element, ir.IntType)


def _load(builder: Any, start: Any, offset: Any, lanes: int = LANES) -> Any:
    return load_as(builder, ir.VectorType(start.type.pointee, lanes), builder.gep(start, [offset]))


@twin(_load, lambda array, offset: _Vector(array.dtype), *_PLACE)
def load(array: Array, offset: int) -> Any:
    return array.reshape(-1)[offset : offset + LANES].copy()


def _store(builder: Any, start: Any, offset: Any, vector: Any) -> None:
    store_at(builder, builder.gep(start, [offset]), vector)


@twin(_store, types.none, *_PLACE, _Vector)
def store(array: Array, offset: int, vector: Any) -> None:
    array.reshape(-1)[offset : offset + LANES] = vector


@twin(functools.partial(splat, lanes=LANES), _Vector, types.Number)
def repeat(number: Any) -> Any:
    """A vector with `number`, whose type it takes, in every lane."""
    return np.full(LANES, number)


def _rectify(builder: Any, vector: Any) -> Any:
    zero = vector.type(None)
    compare = builder.fcmp_ordered if _is_float(vector) else builder.icmp_signed
    return builder.select(compare(">", vector, zero), vector, zero)


@twin(_rectify, lambda vector: vector, _Vector)
def rectify(vector: Any) -> Any:
    return np.maximum(vector, 0)


@twin(lambda b, x: b.sitofp(x, ir.VectorType(_FLOAT, LANES)), _Vector(types.float32), _Vector)
def to_float(vector: Any) -> Any:
    return vector.astype(np.float32)


def _total(builder: Any, vector: Any) -> Any:
    if for_gpu(builder):
        return functools.reduce(builder.fadd, lanes_of(builder, vector))
    add = f"llvm.vector.reduce.fadd.v{LANES}f32"
    return call_intrinsic(builder, add, _FLOAT, _FLOAT(-0.0), vector, fastmath=("reassoc",))


@twin(_total, types.float32, _Vector)
def total(vector: Any) -> float:
    """The sum of a float32 vector's lanes."""
    return vector.sum()


def _differences(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.icmp_signed("!=", left, right), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


@twin(_differences, types.int64, _Vector, _Vector)
def differences(left: Any, right: Any) -> int:
    """A word with bit i set where two integer vectors differ in lane i."""
    return sum(1 << int(lane) for lane in np.flatnonzero(left != right))


def _weigh_pair(builder: Any, table: Any, offset: Any, numbers: Any, index: Any) -> Any:
    # LLVM turns this shape into one multiply-and-add instruction (pmaddwd, vpdpwssd).
    weights = _load(builder, table, offset, 2 * LANES)
    pair = load_as(builder, _I32, builder.gep(numbers, [index]))
    inputs = builder.bitcast(splat(builder, pair, LANES), weights.type)
    wide = ir.VectorType(_I32, 2 * LANES)
    products = builder.mul(builder.sext(weights, wide), builder.sext(inputs, wide))
    even, odd = (pick_lanes(builder, products, products, range(i, 2 * LANES, 2)) for i in (0, 1))
    return builder.add(even, odd)


@twin(_weigh_pair, _Vector(types.int32), *_PLACE, *_PLACE)
def weigh_pair(weights: Array, offset: int, inputs: Array, index: int) -> Any:
    """int16[LANES, 2] of `weights` times two neighbouring int16 `inputs`, as an int32 vector."""
    block = weights.reshape(-1)[offset : offset + 2 * LANES].reshape(LANES, 2)
    return block.astype(np.int32) @ inputs.reshape(-1)[index : index + 2].astype(np.int32)


def _arithmetic(name: str, *operators: Any) -> None:
    def build(builder: Any, left: Any, right: Any) -> Any:
        if _is_float(left):
            return getattr(builder, f"f{name}")(left, right, flags=("contract",))
        return getattr(builder, name)(left, right)

    for symbol in operators:
        twin(build, lambda left, right: left, _Vector, _Vector)(symbol)


_arithmetic("add", operator.add, operator.iadd)
_arithmetic("sub", operator.sub, operator.isub)
_arithmetic("mul", operator.mul)
