"""The shapes of board. Cells are numbered in reading order, from the top left.

square(3, 2)      rhombus(3, 2)      hexagon(2)
  a1 b1 c1         a1 b1 c1            a1 b1
  a2 b2 c2           a2 b2 c2        a2 b2 c2
                                       b3 c3
"""

import functools
import math
import string
from collections.abc import Callable
from typing import Any

import numpy as np

from ruleshift.errors import RulesError
from ruleshift.games.boards.kernels import MAX_SIDE, NO_CELL
from ruleshift.kernel import Array

Point = tuple[int, int]
"""A column and a row; row 0 is at the top."""

TOP, BOTTOM, LEFT, RIGHT = 1, 2, 4, 8
"""The edges of a square or a rhombus. A hexagon's are bits 0 to 5, clockwise from the top."""

# The steps to the cells around a cell, clockwise from the one in the same column above.
_RINGS = {
    "square": [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
    "rhombus": [(0, -1), (1, -1), (1, 0), (0, 1), (-1, 1), (-1, 0)],
    "hexagon": [(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
}
# How far each row is drawn to the right of the one above, in cells.
_SLANTS = {"square": 0.0, "rhombus": 0.5, "hexagon": -0.5}
_GO_LETTERS = string.ascii_uppercase.replace("I", "")


class Board:
    """A board's geometry. Make one with `square`, `rhombus` or `hexagon`."""

    def __init__(
        self, shape: str, points: list[Point], diagonals: bool = False, go_names: bool = False
    ) -> None:
        self.shape = shape
        self.points = points
        self.cells = len(points)
        self.width = max(column for column, _ in points) + 1
        self.height = points[-1][1] + 1
        self.slant = _SLANTS[shape]
        self.steps = _RINGS[shape]
        letters = _GO_LETTERS if go_names else string.ascii_lowercase
        numbers = range(self.height, 0, -1) if go_names else range(1, self.height + 1)
        self.column_names = list(letters[: self.width])
        self.row_names = list(map(str, numbers))
        self.names = [self.column_names[column] + self.row_names[row] for column, row in points]
        self._by_name = {name.lower(): cell for cell, name in enumerate(self.names)}
        self._by_point = {point: cell for cell, point in enumerate(points)}
        self.rows: list[list[int]] = [[] for _ in range(self.height)]
        """The cells of each row."""
        for cell, (_, row) in enumerate(points):
            self.rows[row].append(cell)
        self.ring = np.array(
            [[self.at(x + dx, y + dy) for dx, dy in self.steps] for x, y in points], np.int16
        )
        """[cells, 8 or 6]: the cells around each cell, clockwise, with NO_CELL off the board."""
        touching = self.ring if diagonals or shape != "square" else self.ring[:, ::2]
        self.neighbours = [[cell for cell in row if cell != NO_CELL] for row in touching.tolist()]
        """The cells that each cell touches. Groups are joined through these."""
        self.edges, self.corners = self._rim()
        """uint8[cells]: a bit for each edge, or corner, that a cell is on."""

    def at(self, column: int, row: int) -> int:
        """The cell at a point, or NO_CELL."""
        return self._by_point.get((column, row), NO_CELL)

    def cell(self, name: str) -> int:
        """The cell with a name such as "b2", in either case, or NO_CELL."""
        return self._by_name.get(name.strip().lower(), NO_CELL)

    @functools.cached_property
    def centres(self) -> Array:
        """float[cells, 2]: x and y for a drawing, from (0, 0), y downwards, cells 1 apart."""
        columns, rows = np.array(self.points).T
        x = columns + self.slant * rows
        return np.stack([x - x.min(), rows * math.sqrt(1 - self.slant**2)], axis=1)

    @functools.cached_property
    def symmetries(self) -> Array:
        """int16[symmetries, cells]: each cell's image under each turn and mirror of the outline.

        The identity is first. Which of them keep a game's rules is for the game to say.
        """
        places = (self.centres - self.centres.mean(axis=0)) @ [1, 1j]
        cells = {place: cell for cell, place in enumerate(np.round(places, 4).tolist())}
        turns = 4 if self.shape == "square" else 6
        found: list[list[int]] = []
        for turn in range(turns):
            for start in (places, -places.conj()):
                turned = np.round(start * np.exp(2j * np.pi * turn / turns), 4)
                images = [cells.get(place, NO_CELL) for place in turned.tolist()]
                if NO_CELL not in images and images not in found:
                    found.append(images)
        return np.array(found, np.int16)

    def mapped(self, move: Callable[[int, int], Point]) -> list[int]:
        """Each cell's image under a function of its column and row."""
        return [self.at(*move(*point)) for point in self.points]

    def fill(self, record: Any) -> None:
        """Write this board to a view of a Struct that has the BOARD_FIELDS."""
        cells = self.cells
        record.cells, record.width, record.height = cells, self.width, self.height
        record.directions = len(self.steps)
        record.column[:cells], record.row[:cells] = np.array(self.points).T
        record.ring[:cells, : len(self.steps)] = self.ring
        record.degree[:cells] = list(map(len, self.neighbours))
        record.neighbours[:cells] = [(row + [NO_CELL] * 8)[:8] for row in self.neighbours]
        record.edges[:cells], record.corners[:cells] = self.edges, self.corners
        record.images[: len(self.symmetries), :cells] = self.symmetries

    def _rim(self) -> tuple[Array, Array]:
        """A corner cell is on both of its edges, and corners count clockwise from the top left."""
        x, y = np.array(self.points).T
        top, bottom, left, right = y == 0, y == self.height - 1, x == 0, x == self.width - 1
        edges, around = [top, bottom, left, right], [top, right, bottom, left]
        if self.shape == "hexagon":
            radius = self.width // 2
            edges = around = [top, x - y == radius, right, bottom, y - x == radius, left]
        corners = [edge & around[i - 1] for i, edge in enumerate(around)]
        edge_bits, corner_bits = (
            np.packbits(masks, axis=0, bitorder="little")[0] for masks in (edges, corners)
        )
        return edge_bits, corner_bits


def square(width: int, height: int, *, diagonals: bool = False, go_names: bool = False) -> Board:
    """A grid of squares.

    diagonals: cells that meet at a corner are neighbours too.
    go_names: A1 is at the bottom left and there is no column I; otherwise a1 is at the top left.
    """
    points = _grid(width, height, len(_GO_LETTERS) if go_names else MAX_SIDE)
    return Board("square", points, diagonals, go_names)


def rhombus(width: int, height: int) -> Board:
    """The Hex board: b2 touches b1, c1, c2, b3, a3 and a2."""
    return Board("rhombus", _grid(width, height, MAX_SIDE))


def hexagon(side: int) -> Board:
    """A hexagon of hexagons, `side` cells along each edge: b2 touches b1, c2, c3, b3, a2 and a1."""
    _check_side(side, (MAX_SIDE + 1) // 2)
    grid = _grid(2 * side - 1, 2 * side - 1, MAX_SIDE)
    return Board("hexagon", [(column, row) for column, row in grid if abs(column - row) < side])


def _grid(width: int, height: int, limit: int) -> list[Point]:
    _check_side(width, limit)
    _check_side(height, limit)
    return [(column, row) for row in range(height) for column in range(width)]


def _check_side(side: int, limit: int) -> None:
    if not 1 <= side <= limit:
        raise RulesError(f"a side of this board must be from 1 to {limit} cells long, not {side}.")
