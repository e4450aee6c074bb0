"""Bit counting on unsigned 64-bit words, one instruction each when compiled."""

from typing import Any

from numba.core import cgutils, types

from ruleshift.kernel.twins import twin


@twin(lambda builder, word: builder.ctpop(word), types.int64, types.uint64)
def count_ones(word: Any) -> int:
    """The number of set bits."""
    return int(word).bit_count()


@twin(lambda builder, word: builder.cttz(word, cgutils.false_bit), types.int64, types.uint64)
def trailing_zeros(word: Any) -> int:
    """The index of the lowest set bit; 64 for zero."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


@twin(lambda builder, word: builder.ctlz(word, cgutils.false_bit), types.int64, types.uint64)
def leading_zeros(word: Any) -> int:
    """63 minus the index of the highest set bit; 64 for zero."""
    return 64 - int(word).bit_length()
