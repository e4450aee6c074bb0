"""Many records as the flat arrays that a kernel plays through."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ruleshift.games.game import Position
from ruleshift.kernel import Array
from ruleshift.records import Record


class Batch(NamedTuple):
    """G games. Game g has the rows bounds[g] to bounds[g + 1]: one for each of its positions."""

    starts: Array
    """[distinct starts, state]"""
    start_of: Array
    """int64[G]"""
    bounds: Array
    """int64[G + 1]"""
    codes: Array
    """int32[rows]: the move played from each position; a game's last row is padding."""


def pack(records: Sequence[Record]) -> tuple[Batch, list[Position]]:
    """One or more records, and their distinct starts. A game is cut before its first jump."""
    places: dict[bytes, int] = {}
    starts: list[Position] = []
    start_of = np.empty(len(records), np.int64)
    for index, record in enumerate(records):
        start_of[index] = place = places.setdefault(record.start.state.tobytes(), len(starts))
        if place == len(starts):
            starts.append(record.start)
    lines = [r.codes[: min(r.jumps) - 1] if r.jumps else r.codes for r in records]
    bounds = np.cumsum([0, *(len(line) + 1 for line in lines)], dtype=np.int64)
    padded = itertools.chain.from_iterable(part for line in lines for part in (line, (0,)))
    codes = np.fromiter(padded, np.int32, bounds[-1])
    return Batch(np.stack([start.state for start in starts]), start_of, bounds, codes), starts
