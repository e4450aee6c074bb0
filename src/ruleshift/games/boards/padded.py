"""A square or rhombus with a rim of unused points, so that neighbours lie at fixed distances.

    0  1  2  3
    4 a1 b1 c1      stride = width + 1
    8 a2 b2 c2      point = (row + 1) * stride + column + 1
   12 13 14 15 16

A pass over the whole board then needs no tests and no tables, and compiles to vector code. It
covers LANES points at a time from `stride + 1`, `span` in all, so it may run into more rim.
"""

from typing import Any

import numpy as np

from ruleshift.games.boards.board import Board
from ruleshift.games.boards.kernels import BOARD_FIELDS, MAX_CELLS, MAX_SIDE
from ruleshift.kernel import Array

LANES = 32
MAX_POINTS = (MAX_SIDE + 2) * (MAX_SIDE + 1) + 2 * LANES
PADDED_FIELDS = [
    *BOARD_FIELDS,
    ("stride", np.uint64),
    ("span", np.int64),
    ("points", np.int64),
    ("point_of", np.uint16, (MAX_CELLS,)),
    ("point_images", np.uint16, (8, MAX_POINTS)),  # [symmetry, point]; the rim stays in place
]


def fill_padded(board: Board, symmetries: Array, record: Any) -> Array:
    """Write the PADDED_FIELDS, for these symmetries of the cells. Returns each cell's point."""
    board.fill(record)
    stride = record.stride = board.width + 1
    record.span = -(-board.height * stride // LANES) * LANES
    record.points = record.span + 2 * (stride + 1)
    points = np.array([(row + 1) * stride + column + 1 for column, row in board.points])
    record.point_of[: board.cells] = points
    record.point_images[:] = np.arange(MAX_POINTS)
    record.point_images[: len(symmetries), points] = points[symmetries]
    return points
