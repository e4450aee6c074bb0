"""The prover's table of settled questions: int64[buckets, 8], a cache line to a bucket.

An entry is two words: [ 56 bits of check | 7 bits of work | the answer ] and the zone. The bucket
comes from one hash and the check from another, so a look-up is fooled with a chance of 2**-54.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from ruleshift.kernel import Array, as_int, inline
from ruleshift.kernel.bits import leading_zeros
from ruleshift.kernel.memory import aligned
from ruleshift.solving.sketches.contract import OPEN

WORDS = 8
CHECK = 8
MOST_BUCKETS = 1 << 22
"""256 MB."""


def new_table(nodes: int) -> Array:
    """An empty table for a search of up to `nodes` nodes."""
    return aligned((min(1 << (nodes // 16).bit_length(), MOST_BUCKETS), WORDS), np.int64)


def _prefetch(words: Array) -> None:
    """Start to bring the first of `words` into the cache."""


def _build_prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(data, cgutils.voidptr_t), word(0), word(3), word(1)])
    return context.get_dummy_value()


type_callable(_prefetch)(lambda _: lambda words: types.none)
lower_builtin(_prefetch, types.Array)(_build_prefetch)


@inline
def expect(table: Array, place: np.uint64) -> None:
    """Fetch a bucket ahead of its look-up, so that several cache misses overlap."""
    _prefetch(table[place & np.uint64(len(table) - 1)])


@inline
def look_up(table: Array, place: np.uint64, check: np.uint64) -> tuple[int, int, int]:
    """The answer, or OPEN; its zone; and its work, the logarithm of the nodes that it took."""
    bucket = table[place & np.uint64(len(table) - 1)]
    for i in range(0, WORDS, 2):
        if (bucket[i] ^ as_int(check)) >> CHECK == 0 and bucket[i] != 0:
            return bucket[i] & 1, bucket[i + 1], bucket[i] >> 1 & 127
    return OPEN, 0, 0


@inline
def store(
    table: Array, place: np.uint64, check: np.uint64, answer: int, zone: int, nodes: int
) -> None:
    """Keep an answer in place of the cheapest one in its bucket."""
    bucket = table[place & np.uint64(len(table) - 1)]
    cheapest = 0
    for i in range(2, WORDS, 2):
        if bucket[i] & 254 < bucket[np.uint64(cheapest)] & 254:
            cheapest = i
    work = 65 - leading_zeros(nodes)
    bucket[np.uint64(cheapest)] = as_int(check) >> CHECK << CHECK | work << 1 | answer
    bucket[np.uint64(cheapest + 1)] = zone
