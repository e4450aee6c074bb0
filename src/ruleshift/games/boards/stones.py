"""The part of a family that all games of placed stones share: notation, set-up and pictures.

A position is its rows and the colour to move: "3/1x1/3 o". Colour 0 plays x and colour 1 plays o.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from ruleshift.errors import PositionError
from ruleshift.games.boards.board import Board, Point
from ruleshift.games.boards.kernels import NO_CELL
from ruleshift.games.boards.text import STONES, draw_cells, read_cells, spell_cells
from ruleshift.games.family import Family
from ruleshift.kernel import Array

_COLOUR_WORDS = {"x": 0, "b": 0, "black": 0, "o": 1, "w": 1, "white": 1}


class StoneFamily(Family):
    """A family whose cells are empty (0), or hold a stone of colour 0 (1) or colour 1 (2)."""

    colours = ("Black", "White")

    def use_board(self, board: Board, codes: Iterable[int]) -> None:
        """codes: the move that puts a stone on each cell."""
        self.board = board
        self.width, self.height = board.width, board.height
        self.codes = list(codes)
        self._cells = {code: cell for cell, code in enumerate(self.codes)}

    @abstractmethod
    def build_state(self, contents: Array, colour: int) -> Array:
        """The state with these int8[cells] contents; raises PositionError if there is none."""

    @abstractmethod
    def contents(self, state: Array) -> Array:
        """What each cell holds."""

    @abstractmethod
    def colour(self, state: Array) -> int:
        """The colour to move."""

    def start_states(self, contents: Array | None = None, colour: int = 0) -> list[Array]:
        """`settings.start` if it is set, else these contents, else the empty board."""
        if self.settings.start is not None:
            return [self.read_state(self.settings.start)]
        empty = np.zeros(self.board.cells, np.int8)
        return [self.build_state(empty if contents is None else contents, colour)]

    def point(self, code: int) -> Point | None:
        """The column and row (0 at the top) of a move; None for a pass."""
        return self.board.points[self._cells[code]] if code in self._cells else None

    def code(self, column: int, row: int) -> int:
        """The move at a point, legal or not. Raises PositionError if it is off the board."""
        return self.codes[self._cell_at(column, row)]

    def setup_state(self, black: Iterable[Point], white: Iterable[Point], colour: int) -> Array:
        """The state with these stones and this colour to move. Raises PositionError."""
        contents = np.zeros(self.board.cells, np.int8)
        for content, points in enumerate((black, white), 1):
            for point in points:
                cell = self._cell_at(*point)
                if contents[cell] not in (0, content):
                    raise PositionError(f"{self.board.names[cell]} has stones of both colours.")
                contents[cell] = content
        return self.build_state(contents, colour)

    def stones(self, state: Array) -> tuple[list[Point], list[Point]]:
        """The points of colour 0's stones, and of colour 1's."""
        contents = self.contents(state)
        black, white = (
            [self.board.points[cell] for cell in np.flatnonzero(contents == content)]
            for content in (1, 2)
        )
        return black, white

    def spell_move(self, move: int) -> str:
        return self.board.names[self._cells[move]] if move in self._cells else "pass"

    def read_state(self, text: str) -> Array:
        contents, words = read_cells(self.board, text)
        if not words or words[0] not in _COLOUR_WORDS:
            found = f", not '{words[0]:.20}'" if words else ""
            raise PositionError(f"after the rows, write x or o for the colour to move{found}.")
        state = self.build_state(contents, _COLOUR_WORDS[words[0]])
        self.read_details(state, words[1:])
        return state

    def read_details(self, state: Array, words: Sequence[str]) -> None:
        """Apply the words that follow the colour to move."""
        if words:
            raise PositionError(
                f"nothing may follow the colour to move, but '{words[0]:.20}' does."
            )

    def spell_state(self, state: Array) -> str:
        return f"{spell_cells(self.board, self.contents(state))} {STONES[1 + self.colour(state)]}"

    def draw(self, state: Array) -> str:
        return draw_cells(self.board, [STONES[content] for content in self.contents(state)])

    def start_topic(self, usual: str) -> str:
        """The start in plain words: `usual`, unless the rules set a position."""
        if self.settings.start is None:
            return usual
        return f"From the position {self.spell_state(self.starts[0])}."

    def _cell_at(self, column: int, row: int) -> int:
        cell = self.board.at(column, row)
        if cell == NO_CELL:
            raise PositionError(
                f"column {column + 1}, row {row + 1} is off the {self.width}x{self.height} board."
            )
        return cell
