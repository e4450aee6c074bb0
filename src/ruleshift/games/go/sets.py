"""Sets of points of a board up to 19x19: a 512-bit vector in a kernel, a plain `int` in Python.

    bit = row * stride + column, where stride = width + 1 leaves a gap between rows

They have `&`, `|`, `^`, `~`, truth, and `<<` and `>>` by 1 to 63. Each operation takes the
same few instructions on any board. In memory a set is uint32[PARTS], the lowest part first.
"""

import functools
import operator
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import models, register_model

from ruleshift.kernel import Array, as_int, inline
from ruleshift.kernel.memory import stack_array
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

Points: TypeAlias = int
PARTS, PART_BITS = 16, 32
part_memory = stack_array(PARTS, np.uint32)
_WORDS = 8
_BIT, _INDEX, _WORD = ir.IntType(1), ir.IntType(32), ir.IntType(64)
_VECTOR, _SHORTS = ir.VectorType(_WORD, _WORDS), ir.VectorType(ir.IntType(16), PART_BITS)


class _PointsType(types.Type):  # type: ignore[misc]
    pass


_SET, _NUMBER = _PointsType("points"), types.int64
register_model(_PointsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _splat(builder: Any, number: Any, kind: Any) -> Any:
    return splat(builder, builder.trunc(number, kind.element), kind.count)


def _up(builder: Any, points: Any, steps: Any) -> Any:
    below = pick_lanes(builder, _VECTOR(None), points, range(_WORDS - 1, 2 * _WORDS - 1))
    return _funnel(builder, "fshl", points, below, steps)


def _down(builder: Any, points: Any, steps: Any) -> Any:
    above = pick_lanes(builder, points, _VECTOR(None), range(1, _WORDS + 1))
    return _funnel(builder, "fshr", above, points, steps)


def _funnel(builder: Any, name: str, high: Any, low: Any, steps: Any) -> Any:
    """Shift each pair of words as one number, and keep the word that bits move into."""
    steps = _splat(builder, steps, _VECTOR)
    if not for_gpu(builder):
        return call_intrinsic(builder, f"llvm.{name}.v8i64", _VECTOR, high, low, steps)
    rest = builder.sub(_VECTOR([64] * _WORDS), steps)
    up, down = (steps, rest) if name == "fshl" else (rest, steps)
    return builder.or_(builder.shl(high, up), builder.lshr(low, down))


def _used_words(builder: Any, points: Any) -> Any:
    return builder.bitcast(builder.icmp_unsigned("!=", points, _VECTOR(None)), ir.IntType(_WORDS))


def _any(builder: Any, points: Any) -> Any:
    return builder.icmp_unsigned("!=", _used_words(builder, points), ir.IntType(_WORDS)(0))


for _name in ("and_", "or_", "xor"):
    for _symbol in (_name, f"i{_name.rstrip('_')}"):
        twin(getattr(ir.IRBuilder, _name), _SET, _SET, _SET)(getattr(operator, _symbol))
twin(lambda b, x: b.xor(x, _VECTOR([-1] * _WORDS)), _SET, _SET)(operator.invert)
twin(_up, _SET, _SET, _NUMBER)(operator.lshift)
twin(_down, _SET, _SET, _NUMBER)(operator.rshift)
twin(_any, types.boolean, _SET)(bool)
twin(lambda b, x: b.not_(_any(b, x)), types.boolean, _SET)(operator.not_)


@twin(lambda _: _VECTOR(None), _SET)
def nowhere() -> Points:
    return 0


def _in_words(builder: Any, chosen: Any, words: Any) -> Any:
    lanes = builder.bitcast(builder.trunc(chosen, ir.IntType(_WORDS)), ir.VectorType(_BIT, _WORDS))
    return builder.select(lanes, words, _VECTOR(None))


def _only(builder: Any, bit: Any) -> Any:
    word = _splat(builder, builder.shl(_WORD(1), builder.and_(bit, _WORD(63))), _VECTOR)
    return _in_words(builder, builder.shl(_WORD(1), builder.lshr(bit, _WORD(6))), word)


@twin(_only, _SET, _NUMBER)
def only(bit: int) -> Points:
    return 1 << int(bit)


def _first(builder: Any, points: Any) -> Any:
    used, lowest = _used_words(builder, points), builder.sub(_VECTOR(None), points)
    return _in_words(builder, builder.and_(used, builder.neg(used)), builder.and_(points, lowest))


@twin(_first, _SET, _SET)
def first(points: Points) -> Points:
    """The set of the lowest member alone."""
    return points & -points


def _size(builder: Any, points: Any) -> Any:
    if for_gpu(builder):
        return functools.reduce(builder.add, map(builder.ctpop, lanes_of(builder, points)))
    counts = call_intrinsic(builder, "llvm.ctpop.v8i64", _VECTOR, points)
    return call_intrinsic(builder, "llvm.vector.reduce.add.v8i64", _WORD, counts)


@twin(_size, _NUMBER, _SET)
def size(points: Points) -> int:
    return points.bit_count()


@twin(lambda b, at: load_as(b, _VECTOR, at), _SET, types.Array)
def get(parts: Array) -> Points:
    return int.from_bytes(parts.tobytes(), "little")


@twin(store_at, types.none, types.Array, _SET)
def put(parts: Array, points: Points) -> None:
    parts[:] = np.frombuffer(points.to_bytes(4 * PARTS, "little"), np.uint32)


def _gather_part(builder: Any, at: Any, offset: Any, mask: Any, value: Any) -> Any:
    words = load_as(builder, _SHORTS, builder.gep(at, [offset]))
    kept = builder.and_(words, _splat(builder, mask, _SHORTS))
    same = builder.icmp_unsigned("==", kept, _splat(builder, value, _SHORTS))
    return builder.zext(builder.bitcast(same, _INDEX), _WORD)


@twin(_gather_part, _NUMBER, types.Array, _NUMBER, _NUMBER, _NUMBER)
def gather_part(words: Array, offset: int, mask: int, value: int) -> int:
    """One part of a set: bit i says whether the uint16 words[offset + i] & mask is `value`."""
    return sum(1 << i for i in range(PART_BITS) if words[offset + i] & mask == value)


def _paint_part(builder: Any, at: Any, offset: Any, part: Any, value: Any) -> None:
    lanes = builder.bitcast(builder.trunc(part, _INDEX), ir.VectorType(_BIT, PART_BITS))
    added = builder.select(lanes, _splat(builder, value, _SHORTS), _SHORTS(None))
    address = builder.gep(at, [offset])
    store_at(builder, address, builder.or_(load_as(builder, _SHORTS, address), added))


@twin(_paint_part, types.none, types.Array, _NUMBER, _NUMBER, _NUMBER)
def paint_part(words: Array, offset: int, part: int, value: int) -> None:
    """OR `value` into the uint16 words[offset + i], for each bit i of one part of a set."""
    words[[offset + i for i in range(PART_BITS) if int(part) >> i & 1]] |= np.uint16(value)


@inline
def next_to(points: Points, stride: int) -> Points:
    """Every neighbour of a member, some of which are off the board."""
    return points << 1 | points >> 1 | points << stride | points >> stride


@inline
def twice(a: Points, b: Points, c: Points, d: Points) -> Points:
    """What is in at least two of the sets."""
    return a & b | c & d | (a | b) & (c | d)


@inline
def next_to_two(points: Points, stride: int) -> Points:
    return twice(points << 1, points >> 1, points << stride, points >> stride)


@inline
def fill(seed: Points, through: Points, stride: int) -> Points:
    """`seed`, and all of `through` that is joined to it."""
    while True:
        fresh = next_to(seed, stride) & through & ~seed
        if not fresh:
            return seed
        # Two steps to a test, since a test takes as long as a step.
        seed |= fresh | next_to(fresh, stride) & through


@inline
def fill_two(
    a: Points, a_through: Points, b: Points, b_through: Points, stride: int
) -> tuple[Points, Points]:
    """Two fills in the time of one: each step must wait for the one before."""
    while True:
        more_a, more_b = next_to(a, stride) & a_through & ~a, next_to(b, stride) & b_through & ~b
        if not more_a | more_b:
            return a, b
        a |= more_a | next_to(more_a, stride) & a_through
        b |= more_b | next_to(more_b, stride) & b_through


@inline
def has(parts: Array, bit: int) -> int:
    """1 if a stored set has this member, else 0."""
    return as_int(parts[np.uint64(bit // PART_BITS)]) >> bit % PART_BITS & 1
