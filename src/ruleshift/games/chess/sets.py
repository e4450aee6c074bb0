"""Sets of up to 128 squares: a 128-bit integer in a kernel, a plain `int` in Python.

They have `&`, `|`, `^`, `~`, `-`, `>>` and truth. In memory each is the two uint64 of an array's
last axis, low word first, read by `get` and written by `put`.
"""

import operator
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl, lower_constant
from numba.extending import lower_builtin, models, register_model

from ruleshift.kernel import Array, as_int, inline
from ruleshift.kernel.twins import Constant, declare, load_as, store_at, twin

Squares: TypeAlias = int
_WIDE, _WORD = ir.IntType(128), ir.IntType(64)
_WORD_MASK = 2**64 - 1


class _SetType(types.Type):  # type: ignore[misc]
    pass


class _WalkType(types.SimpleIteratorType):  # type: ignore[misc]
    pass


_SET, _WALK = _SetType("squares"), _WalkType("members", types.int64)
_WALK_FIELDS = [(name, types.EphemeralPointer(types.int64)) for name in ("word", "rest", "base")]
register_model(_SetType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WIDE))
register_model(_WalkType)(lambda manager, kind: models.StructModel(manager, kind, _WALK_FIELDS))
lower_constant(_SetType)(lambda context, builder, kind, value: _WIDE(int(value)))


class _SetConstant(Constant):
    kind = _SET


NONE: Squares = _SetConstant(0)
ALL: Squares = _SetConstant(-1)


def _halves(builder: Any, squares: Any) -> tuple[Any, Any]:
    return builder.trunc(squares, _WORD), builder.trunc(builder.lshr(squares, _WIDE(64)), _WORD)


def _in_half(builder: Any, word: Any, is_high: Any) -> Any:
    low = builder.zext(builder.select(is_high, _WORD(0), word), _WIDE)
    high = builder.zext(builder.select(is_high, word, _WORD(0)), _WIDE)
    return builder.or_(low, builder.shl(high, _WIDE(64)))


def _is_set(builder: Any, value: Any) -> Any:
    return builder.icmp_unsigned("!=", value, value.type(0))


def _define_operators() -> None:
    for name in ("and_", "or_", "xor", "sub"):
        for function in (getattr(operator, name), getattr(operator, f"i{name.rstrip('_')}")):
            twin(getattr(ir.IRBuilder, name), _SET, _SET, _SET)(function)
    twin(ir.IRBuilder.not_, _SET, _SET)(operator.invert)
    twin(lambda b, x, n: b.lshr(x, b.zext(n, _WIDE)), _SET, _SET, types.int64)(operator.rshift)
    twin(_is_set, types.boolean, _SET)(bool)
    twin(lambda b, x: b.not_(_is_set(b, x)), types.boolean, _SET)(operator.not_)


_define_operators()


def _only(builder: Any, square: Any) -> Any:
    word = builder.shl(_WORD(1), builder.and_(square, _WORD(63)))
    return _in_half(builder, word, builder.icmp_unsigned(">", square, _WORD(63)))


@twin(_only, _SET, types.int64)
def only(square: int) -> Squares:
    """The set of one square."""
    return 1 << int(square)


def _has(builder: Any, squares: Any, square: Any) -> Any:
    low, high = _halves(builder, squares)
    word = builder.select(builder.icmp_unsigned(">", square, _WORD(63)), high, low)
    return builder.and_(builder.lshr(word, builder.and_(square, _WORD(63))), _WORD(1))


@twin(_has, types.int64, _SET, types.int64)
def has(squares: Squares, square: int) -> int:
    """1 if the square is in the set, else 0."""
    return squares >> int(square) & 1


def _size(builder: Any, squares: Any) -> Any:
    return builder.add(*map(builder.ctpop, _halves(builder, squares)))


@twin(_size, types.int64, _SET)
def size(squares: Squares) -> int:
    return squares.bit_count()


def _highest(builder: Any, squares: Any) -> Any:
    low, high = _halves(builder, squares)
    is_high = _is_set(builder, high)
    word = builder.select(is_high, high, builder.or_(low, _WORD(1)))
    top = builder.lshr(_WORD(2**63), builder.ctlz(word, cgutils.true_bit))
    return _in_half(builder, top, is_high)


@twin(_highest, _SET, _SET)
def highest(squares: Squares) -> Squares:
    """The set of the highest member alone, or of square 0 if there is none."""
    return 1 << (squares | 1).bit_length() - 1


def _members(builder: Any, squares: Any) -> Any:
    slots = [cgutils.alloca_once_value(builder, v) for v in (*_halves(builder, squares), _WORD(0))]
    return cgutils.make_anonymous_struct(builder, slots)


@twin(_members, _WALK, _SET)
def members(squares: Squares) -> Iterator[int]:
    """The squares of a set, lowest first."""
    while squares:
        yield (squares & -squares).bit_length() - 1
        squares &= squares - 1


def _next_member(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    """Walk one word at a time, so that a board of 64 squares hardly pays for the second."""
    word, rest, base = (builder.extract_value(args[0], i) for i in range(3))
    result.set_valid(True)
    with builder.if_then(builder.not_(_is_set(builder, builder.load(word)))):
        result.set_valid(_is_set(builder, builder.load(rest)))
        builder.store(builder.load(rest), word)
        builder.store(_WORD(0), rest)
        builder.store(_WORD(64), base)
    bits = builder.load(word)
    index = builder.and_(builder.cttz(bits, cgutils.false_bit), _WORD(63))
    result.yield_(builder.or_(index, builder.load(base)))
    builder.store(builder.and_(bits, builder.sub(bits, _WORD(1))), word)


@lower_builtin("iternext", _WalkType)  # type: ignore[untyped-decorator]
def _next(*args: Any) -> Any:
    # numba-cuda adopts only code that is defined outside Numba, which this wrapper is not.
    return iternext_impl(RefType.UNTRACKED)(_next_member)(*args)


def get(array: Array, *index: int) -> Squares:
    """The set at array[index]."""
    low, high = array[index].tolist()
    return low | high << 64


def put(squares: Squares, array: Array, *index: int) -> None:
    """Store a set at array[index]."""
    array[index] = (squares & _WORD_MASK, squares >> 64 & _WORD_MASK)


@inline
def holds(array: Array, index: int, square: int) -> int:
    """has(get(array, index), square), reading only the word that matters."""
    return as_int(array[np.uint64(index), square >> 6 & 1] >> np.uint64(square & 63) & np.uint64(1))


def _address(context: Any, builder: Any, kinds: Any, args: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, args[0])
    index = [context.cast(builder, i, kind, types.intp) for i, kind in zip(args[1:], kinds[1:])]
    return cgutils.get_item_pointer(
        context,
        builder,
        kinds[0],
        array,
        [*index, _WORD(0)],
        boundscheck=context.enable_boundscheck,
    )


def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return load_as(builder, _WIDE, _address(context, builder, signature.args, args))


def _put(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    store_at(builder, _address(context, builder, signature.args[1:], args[1:]), args[0])
    return context.get_dummy_value()


declare(get, lambda given: _SET(*given))
declare(put, lambda given: types.none(*given))
lower_builtin(get, types.Array, types.VarArg(types.Any))(_get)
lower_builtin(put, _SetType, types.Array, types.VarArg(types.Any))(_put)
