"""Sets of points of a board up to 19x19: a 512-bit vector in a kernel, a plain `int` in Python.

    bit = row * stride + column, where stride = width + 1 leaves a gap between rows

They have `&`, `|`, `^`, `~`, truth, and `<<` and `>>` by less than 64. Each operation takes the
same few instructions on any board. In memory a set is uint32[PARTS], the lowest part first.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model

from ruleshift.kernel import Array, as_int, inline
from ruleshift.kernel.compiler import Function
from ruleshift.kernel.memory import stack_array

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


def _compiled(build: Any, result: Any, *kinds: Any) -> Callable[[Function], Function]:
    """Give a Python function the code of `build(builder, *arguments)`; arrays come as addresses."""
    classes = {_NUMBER: types.Integer, _SET: _PointsType, types.Array: types.Array}
    accepted = [classes[kind] for kind in kinds]

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, _: Any) -> Any:
            if len(given) != len(kinds) or not all(map(isinstance, given, accepted)):
                return None
            return result(*(_NUMBER if k == _NUMBER else g for g, k in zip(given, kinds)))

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = [
            context.make_array(given)(context, builder, arg).data if kind is types.Array else arg
            for arg, given, kind in zip(args, signature.args, kinds)
        ]
        built = build(builder, *values)
        return context.get_dummy_value() if result == types.none else built

    def decorate(function: Function) -> Function:
        Template.key = function
        templates.infer_global(function, types.Function(Template))
        lower_builtin(function, *accepted)(lower)
        return function

    return decorate


def _splat(builder: Any, number: Any, kind: Any) -> Any:
    number = builder.trunc(number, kind.element)
    one = builder.insert_element(kind(ir.Undefined), number, _INDEX(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INDEX, kind.count)(None))


def _intrinsic(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v8i64")
    return builder.call(function, args)


def _words_from(builder: Any, low: Any, high: Any, start: int) -> Any:
    order = ir.VectorType(_INDEX, _WORDS)(list(range(start, start + _WORDS)))
    return builder.shuffle_vector(low, high, order)


def _up(builder: Any, points: Any, steps: Any) -> Any:
    below = _words_from(builder, _VECTOR(None), points, _WORDS - 1)
    return _intrinsic(builder, "fshl", _VECTOR, points, below, _splat(builder, steps, _VECTOR))


def _down(builder: Any, points: Any, steps: Any) -> Any:
    above = _words_from(builder, points, _VECTOR(None), 1)
    return _intrinsic(builder, "fshr", _VECTOR, above, points, _splat(builder, steps, _VECTOR))


def _used_words(builder: Any, points: Any) -> Any:
    return builder.bitcast(builder.icmp_unsigned("!=", points, _VECTOR(None)), ir.IntType(_WORDS))


def _any(builder: Any, points: Any) -> Any:
    return builder.icmp_unsigned("!=", _used_words(builder, points), ir.IntType(_WORDS)(0))


for _name in ("and_", "or_", "xor"):
    for _symbol in (_name, f"i{_name.rstrip('_')}"):
        _compiled(getattr(ir.IRBuilder, _name), _SET, _SET, _SET)(getattr(operator, _symbol))
_compiled(lambda b, x: b.xor(x, _VECTOR([-1] * _WORDS)), _SET, _SET)(operator.invert)
_compiled(_up, _SET, _SET, _NUMBER)(operator.lshift)
_compiled(_down, _SET, _SET, _NUMBER)(operator.rshift)
_compiled(_any, types.boolean, _SET)(bool)
_compiled(lambda b, x: b.not_(_any(b, x)), types.boolean, _SET)(operator.not_)


@_compiled(lambda _: _VECTOR(None), _SET)
def nowhere() -> Points:
    return 0


def _in_words(builder: Any, chosen: Any, words: Any) -> Any:
    lanes = builder.bitcast(builder.trunc(chosen, ir.IntType(_WORDS)), ir.VectorType(_BIT, _WORDS))
    return builder.select(lanes, words, _VECTOR(None))


def _only(builder: Any, bit: Any) -> Any:
    word = _splat(builder, builder.shl(_WORD(1), builder.and_(bit, _WORD(63))), _VECTOR)
    return _in_words(builder, builder.shl(_WORD(1), builder.lshr(bit, _WORD(6))), word)


@_compiled(_only, _SET, _NUMBER)
def only(bit: int) -> Points:
    return 1 << int(bit)


def _first(builder: Any, points: Any) -> Any:
    used, lowest = _used_words(builder, points), builder.sub(_VECTOR(None), points)
    return _in_words(builder, builder.and_(used, builder.neg(used)), builder.and_(points, lowest))


@_compiled(_first, _SET, _SET)
def first(points: Points) -> Points:
    """The set of the lowest member alone."""
    return points & -points


def _size(builder: Any, points: Any) -> Any:
    counts = _intrinsic(builder, "ctpop", _VECTOR, points)
    return _intrinsic(builder, "vector.reduce.add", _WORD, counts)


@_compiled(_size, _NUMBER, _SET)
def size(points: Points) -> int:
    return points.bit_count()


@_compiled(lambda b, at: b.load(b.bitcast(at, _VECTOR.as_pointer()), align=1), _SET, types.Array)
def get(parts: Array) -> Points:
    return int.from_bytes(parts.tobytes(), "little")


def _put(builder: Any, at: Any, points: Any) -> None:
    builder.store(points, builder.bitcast(at, _VECTOR.as_pointer()), align=1)


@_compiled(_put, types.none, types.Array, _SET)
def put(parts: Array, points: Points) -> None:
    parts[:] = np.frombuffer(points.to_bytes(4 * PARTS, "little"), np.uint32)


def _shorts(builder: Any, at: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(at, [offset]), _SHORTS.as_pointer())


def _gather_part(builder: Any, at: Any, offset: Any, mask: Any, value: Any) -> Any:
    words = builder.load(_shorts(builder, at, offset), align=1)
    kept = builder.and_(words, _splat(builder, mask, _SHORTS))
    same = builder.icmp_unsigned("==", kept, _splat(builder, value, _SHORTS))
    return builder.zext(builder.bitcast(same, _INDEX), _WORD)


@_compiled(_gather_part, _NUMBER, types.Array, _NUMBER, _NUMBER, _NUMBER)
def gather_part(words: Array, offset: int, mask: int, value: int) -> int:
    """One part of a set: bit i says whether the uint16 words[offset + i] & mask is `value`."""
    return sum(1 << i for i in range(PART_BITS) if words[offset + i] & mask == value)


def _paint_part(builder: Any, at: Any, offset: Any, part: Any, value: Any) -> None:
    lanes = builder.bitcast(builder.trunc(part, _INDEX), ir.VectorType(_BIT, PART_BITS))
    added = builder.select(lanes, _splat(builder, value, _SHORTS), _SHORTS(None))
    address = _shorts(builder, at, offset)
    builder.store(builder.or_(builder.load(address, align=1), added), address, align=1)


@_compiled(_paint_part, types.none, types.Array, _NUMBER, _NUMBER, _NUMBER)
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
