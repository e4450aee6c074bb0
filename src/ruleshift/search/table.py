"""Alpha-beta's scores and its transposition table."""

from typing import Any

import numpy as np

from ruleshift.kernel import Array, as_int, inline

SCORE_UNIT = 1000
"""A score is an evaluator's advantage times this, for the mover; WIN - n is a win in n plies."""
WIN = 30_000
DECIDED = 29_000
MAX_ESTIMATE = 20_000
NO_SCORE = 32_000

AT_LEAST, AT_MOST, EXACT = 1, 2, 3
MAX_ENTRIES = 1 << 22

ENTRY = np.dtype(
    (
        np.record,
        np.dtype(
            [
                ("check", np.uint32),
                ("move", np.int32),
                ("score", np.int16),
                ("estimate", np.int16),
                ("depth", np.int16),
                ("bound", np.int16),
            ]
        ),
    )
)


def new_table(nodes: int) -> Array:
    """An empty table for the searches of one game, each of up to `nodes` nodes."""
    return np.zeros(min(1 << (4 * nodes).bit_length(), MAX_ENTRIES), ENTRY)


def table_within(size: int) -> Array:
    """The largest empty table that takes at most `size` bytes."""
    return np.zeros(1 << (size // ENTRY.itemsize).bit_length() - 1, ENTRY)


@inline
def entry_for(table: Array, key: np.uint64) -> Any:
    return table[key & np.uint64(len(table) - 1)]


@inline
def holds(entry: Any, key: np.uint64) -> bool:
    return entry.check == key >> np.uint64(32) and entry.bound != 0


@inline
def shifted(score: int, plies: int) -> int:
    """A decided score as seen `plies` nearer its end. The table counts from the node itself."""
    if score > DECIDED:
        return as_int(score) + plies
    return as_int(score) - plies if score < -DECIDED else as_int(score)
