"""Bit counting on unsigned 64-bit words, one instruction each when compiled."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, type_callable


def _instruction(name: str) -> Callable[[Callable[[Any], int]], Callable[[Any], int]]:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = context.cast(builder, args[0], signature.args[0], types.uint64)
        zero_is_undefined = [] if name == "ctpop" else [ir.IntType(1)(0)]
        return getattr(builder, name)(word, *zero_is_undefined)

    def decorate(function: Callable[[Any], int]) -> Callable[[Any], int]:
        type_callable(function)(lambda _: lambda word: types.int64)
        lower_builtin(function, types.Integer)(build)
        return function

    return decorate


@_instruction("ctpop")
def count_ones(word: Any) -> int:
    """The number of set bits."""
    return int(word).bit_count()


@_instruction("cttz")
def trailing_zeros(word: Any) -> int:
    """The index of the lowest set bit; 64 for zero."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


@_instruction("ctlz")
def leading_zeros(word: Any) -> int:
    """63 minus the index of the highest set bit; 64 for zero."""
    return 64 - int(word).bit_length()
