"""What compiled code asks of a board.

board:    a view of any Struct with the BOARD_FIELDS, written by `Board.fill`.
contents: a flat array of integers that starts with one for each cell.
"""

from typing import Any

import numpy as np

from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.dice import scramble
from ruleshift.kernel.memory import stack_array

MAX_SIDE = 26
MAX_CELLS = MAX_SIDE * MAX_SIDE
NO_CELL = -1
PATTERN_VALUES = 4
EMPTY, OWN, OTHER, OFF_BOARD = range(PATTERN_VALUES)
"""The digits of a ring pattern."""

BOARD_FIELDS = [
    ("cells", np.int64),
    ("width", np.int64),
    ("height", np.int64),
    ("directions", np.int64),  # 8 around a square, 6 around a hexagon
    ("column", np.int16, (MAX_CELLS,)),
    ("row", np.int16, (MAX_CELLS,)),
    ("ring", np.int16, (MAX_CELLS, 8)),  # [cell, direction], clockwise; NO_CELL off the board
    ("degree", np.int16, (MAX_CELLS,)),
    ("neighbours", np.int16, (MAX_CELLS, 8)),  # [cell, i] for i below degree[cell]
    ("edges", np.uint8, (MAX_CELLS,)),
    ("corners", np.uint8, (MAX_CELLS,)),
    ("images", np.int16, (12, MAX_CELLS)),  # [symmetry, cell]
]
cell_list = stack_array(MAX_CELLS, np.int16)
"""Scratch for `group`."""
_cell_bits = stack_array(-(-MAX_CELLS // 32), np.int64)


@kernel
def group(board: Any, contents: Array, start: int, members: Array) -> int:
    """List in `members` the cells joined to `start` that hold the same; return how many."""
    seen = _cell_bits()
    for i in range(len(seen)):
        seen[i] = 0
    start = as_int(start)
    seen[start >> 5] = 1 << (start & 31)
    members[0] = start
    size, done = 1, 0
    while done < size:
        cell = members[done]
        done += 1
        for i in range(board.degree[cell]):
            other = as_int(board.neighbours[cell, i])
            if contents[other] == contents[start] and not seen[other >> 5] >> (other & 31) & 1:
                seen[other >> 5] |= 1 << (other & 31)
                members[size] = other
                size += 1
    return size


@kernel
def group_edges(board: Any, contents: Array, start: int) -> int:
    """The bits of the edges that the group at `start` touches."""
    members = cell_list()
    edges = 0
    for i in range(group(board, contents, start, members)):
        edges |= as_int(board.edges[members[i]])
    return edges


@inline
def ring_pattern(board: Any, contents: Array, cell: int, own: int) -> int:
    """The cells around `cell` as digits in base PATTERN_VALUES, direction 0 lowest.

    Contents of 0 are EMPTY, those equal to `own` are OWN, and all others are OTHER.
    """
    pattern = 0
    for direction in range(board.directions):
        other = board.ring[cell, direction]
        digit = OFF_BOARD
        if other != NO_CELL:
            digit = EMPTY if contents[other] == 0 else OWN if contents[other] == own else OTHER
        pattern |= digit << 2 * direction
    return pattern


@inline
def reflect_cells(board: Any, contents: Array, symmetry: int, out: Array) -> None:
    """Write each cell's contents to its image in `out`."""
    for cell in range(board.cells):
        out[board.images[symmetry, cell]] = contents[cell]


@inline
def cell_key(cell: int, content: int) -> np.uint64:
    """A random word for hashing, for contents below 256."""
    return scramble(np.uint64(((as_int(cell) + 1) << 8) + as_int(content)))
