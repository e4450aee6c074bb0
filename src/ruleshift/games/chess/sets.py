"""Sets of up to 128 squares: a 128-bit integer in a kernel, a plain `int` in Python.

They have `&`, `|`, `^`, `~`, `-`, `>>` and truth. In memory each is the two uint64 of an array's
last axis, low word first, read by `get` and written by `put`.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl, lower_constant
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model, typeof_impl

from ruleshift.kernel import Array, as_int, inline

Squares: TypeAlias = int
Function = TypeVar("Function", bound=Callable[..., Any])
_WIDE, _WORD = ir.IntType(128), ir.IntType(64)
_WORD_MASK = 2**64 - 1


class _Constant(int):
    """An `int` that kernels see as a set."""


NONE: Squares = _Constant(0)
ALL: Squares = _Constant(-1)


class _SetType(types.Type):  # type: ignore[misc]
    pass


class _WalkType(types.SimpleIteratorType):  # type: ignore[misc]
    pass


_SET, _WALK = _SetType("squares"), _WalkType("members", types.int64)
_WALK_FIELDS = [(name, types.EphemeralPointer(types.int64)) for name in ("word", "rest", "base")]
register_model(_SetType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WIDE))
register_model(_WalkType)(lambda manager, kind: models.StructModel(manager, kind, _WALK_FIELDS))
typeof_impl.register(_Constant)(lambda *_: _SET)
lower_constant(_SetType)(lambda context, builder, kind, value: _WIDE(int(value)))


def _declare(function: Any, signature_for: Callable[[Any], Any]) -> None:
    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, given: Any, _: Any) -> Any:
            return signature_for(given)

    templates.infer_global(function, types.Function(Template))


def _compiled(result: Any, *kinds: Any) -> Callable[[Any], Callable[[Function], Function]]:
    """Give a Python function the LLVM code that `build(builder, *arguments)` writes."""

    def with_code(build: Any) -> Callable[[Function], Function]:
        def signature_for(given: Any) -> Any:
            plain = [types.int64 if isinstance(kind, types.Integer) else kind for kind in given]
            return result(*kinds) if tuple(plain) == kinds else None

        def decorate(function: Function) -> Function:
            _declare(function, signature_for)
            lower_builtin(function, *kinds)(lambda _, builder, __, args: build(builder, *args))
            return function

        return decorate

    return with_code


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
            _compiled(_SET, _SET, _SET)(getattr(ir.IRBuilder, name))(function)
    _compiled(_SET, _SET)(ir.IRBuilder.not_)(operator.invert)
    _compiled(_SET, _SET, types.int64)(lambda b, x, n: b.lshr(x, b.zext(n, _WIDE)))(operator.rshift)
    _compiled(types.boolean, _SET)(_is_set)(bool)
    _compiled(types.boolean, _SET)(lambda b, x: b.not_(_is_set(b, x)))(operator.not_)


_define_operators()


def _only(builder: Any, square: Any) -> Any:
    word = builder.shl(_WORD(1), builder.and_(square, _WORD(63)))
    return _in_half(builder, word, builder.icmp_unsigned(">", square, _WORD(63)))


@_compiled(_SET, types.int64)(_only)
def only(square: int) -> Squares:
    """The set of one square."""
    return 1 << int(square)


def _has(builder: Any, squares: Any, square: Any) -> Any:
    low, high = _halves(builder, squares)
    word = builder.select(builder.icmp_unsigned(">", square, _WORD(63)), high, low)
    return builder.and_(builder.lshr(word, builder.and_(square, _WORD(63))), _WORD(1))


@_compiled(types.int64, _SET, types.int64)(_has)
def has(squares: Squares, square: int) -> int:
    """1 if the square is in the set, else 0."""
    return squares >> int(square) & 1


def _size(builder: Any, squares: Any) -> Any:
    return builder.add(*map(builder.ctpop, _halves(builder, squares)))


@_compiled(types.int64, _SET)(_size)
def size(squares: Squares) -> int:
    return squares.bit_count()


def _highest(builder: Any, squares: Any) -> Any:
    low, high = _halves(builder, squares)
    is_high = _is_set(builder, high)
    word = builder.select(is_high, high, builder.or_(low, _WORD(1)))
    top = builder.lshr(_WORD(2**63), builder.ctlz(word, cgutils.true_bit))
    return _in_half(builder, top, is_high)


@_compiled(_SET, _SET)(_highest)
def highest(squares: Squares) -> Squares:
    """The set of the highest member alone, or of square 0 if there is none."""
    return 1 << (squares | 1).bit_length() - 1


def _members(builder: Any, squares: Any) -> Any:
    slots = [cgutils.alloca_once_value(builder, v) for v in (*_halves(builder, squares), _WORD(0))]
    return cgutils.make_anonymous_struct(builder, slots)


@_compiled(_WALK, _SET)(_members)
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


lower_builtin("iternext", _WalkType)(iternext_impl(RefType.UNTRACKED)(_next_member))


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
    pointer = cgutils.get_item_pointer(
        context,
        builder,
        kinds[0],
        array,
        [*index, _WORD(0)],
        boundscheck=context.enable_boundscheck,
    )
    return builder.bitcast(pointer, _WIDE.as_pointer())


def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature.args, args), align=8)


def _put(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[0], _address(context, builder, signature.args[1:], args[1:]), align=8)
    return context.get_dummy_value()


_declare(get, lambda given: _SET(*given))
_declare(put, lambda given: types.none(*given))
lower_builtin(get, types.Array, types.VarArg(types.Any))(_get)
lower_builtin(put, _SetType, types.Array, types.VarArg(types.Any))(_put)
