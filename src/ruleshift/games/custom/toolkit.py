"""What a designer's functions may ask of the board. `ruleshift.design` exports these.

`game._own` is the LAYOUT. Each function refuses a cell that is not on the board.
"""

from typing import Any

import numpy as np
from numba.core.imputils import impl_ret_borrowed
from numba.extending import lower_builtin, type_callable, types

from ruleshift.games.boards import kernels as boards
from ruleshift.games.boards.kernels import NO_CELL
from ruleshift.games.custom.guards import helper
from ruleshift.games.custom.layout import FIRST_STEP, MOVE_LIMIT, OFF, STEP_BASE
from ruleshift.kernel import Array, as_int, inline
from ruleshift.kernel.bits import count_ones


def _frozen(array: Array) -> Array:
    """The same elements, which compiled code may not write."""
    return array.copy()


type_callable(_frozen)(lambda _: lambda array: array.copy(readonly=True))
lower_builtin(_frozen, types.Array)(
    lambda context, builder, sig, args: impl_ret_borrowed(context, builder, sig.return_type, *args)
)


@inline
def _on_board(game: Any, cell: int) -> Any:
    if not 0 <= cell < game.cells:
        raise IndexError("there is no such cell")
    return np.uint64(cell & 0x7FFF)  # `&` refuses a fraction, which the cast would round


@helper
def neighbours(game: Any, cell: int) -> Array:
    """The cells that touch `cell`."""
    at = _on_board(game, cell)
    return _frozen(game._own.neighbours[at][: game._own.degree[at]])


@helper
def toward(game: Any, cell: int, direction: int) -> int:
    """The next cell in a direction, or OFF.

    Directions count clockwise from the cell above in the same column, and go round: there are 8 on
    squares and 6 on hexagons.
    """
    turn = direction % 8 if game._own.directions == 8 else direction % 6
    other = as_int(game._own.ring[_on_board(game, cell), turn])
    return OFF if other == NO_CELL else other


@helper
def column_of(game: Any, cell: int) -> int:
    """From 0, at the left."""
    return as_int(game._own.column[_on_board(game, cell)])


@helper
def row_of(game: Any, cell: int) -> int:
    """From 0, at the top."""
    return as_int(game._own.row[_on_board(game, cell)])


@helper
def cell_at(game: Any, column: int, row: int) -> int:
    """The cell in a column and a row, or OFF."""
    inside = 0 <= column < game._own.width and 0 <= row < game._own.height
    return as_int(game._own.grid[row, column]) if inside else OFF


@helper
def edges_of(game: Any, cell: int) -> int:
    """A bit for each edge that `cell` is on. A corner is on two."""
    return as_int(game._own.edges[_on_board(game, cell)])


@helper
def is_corner(game: Any, cell: int) -> bool:
    return game._own.corners[_on_board(game, cell)] != 0


@helper
def count_bits(bits: int) -> int:
    """How many bits are set: the number of edges in what `edges_of` or `group_edges` returns."""
    return count_ones(bits)


@helper
def empty_cells(game: Any, state: Array) -> Array:
    """The cells that hold 0."""
    cells = _cells(game, state)
    found = np.empty(len(cells), np.int32)
    count = 0
    for cell, piece in enumerate(cells):
        found[count] = cell
        count += piece == 0
    return found[:count]


@helper
def group(game: Any, state: Array, cell: int) -> Array:
    """`cell`, and the cells that are joined to it through neighbours that hold the same."""
    members = np.empty(game.cells, np.int16)
    return members[: boards.group(game._own, _cells(game, state), _on_board(game, cell), members)]


@helper
def group_edges(game: Any, state: Array, cell: int) -> int:
    """A bit for each edge that the group at `cell` touches."""
    return boards.group_edges(game._own, _cells(game, state), _on_board(game, cell))


@helper
def _cells(game: Any, state: Array) -> Array:
    if len(state) < game.cells:
        raise IndexError("the array is shorter than the board")
    return state[: game.cells]


@helper
def step(origin: int, target: int) -> int:
    """The move from one cell to another."""
    if not (0 <= origin < STEP_BASE and 0 <= target < STEP_BASE):
        raise IndexError("there is no such cell")
    return FIRST_STEP + origin * STEP_BASE + target


@helper
def step_ends(move: int) -> tuple[int, int]:
    """The origin and the target of a move made by `step`."""
    if not FIRST_STEP <= move < MOVE_LIMIT:
        raise IndexError("this move is not a step")
    return divmod(move - FIRST_STEP, STEP_BASE)
