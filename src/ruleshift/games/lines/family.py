"""The keys, tables and notation of line games."""

from typing import Any, ClassVar

import numpy as np
import pydantic

from ruleshift.errors import PositionError, RulesError
from ruleshift.games.boards.board import Board, square
from ruleshift.games.boards.kernels import MAX_SIDE, NO_CELL
from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.boards.text import STONES, draw_cells
from ruleshift.games.family import Settings, checked
from ruleshift.games.lines.features import line_features
from ruleshift.games.lines.kernels import (
    HALF,
    HEADER_WORDS,
    LACKS_THREE,
    LACKS_TWO,
    RULES,
    STONE,
    WINS,
    LineTables,
    header_of,
    rules_of,
    set_up,
)
from ruleshift.kernel import Array
from ruleshift.rules import Rules

_DIRECTIONS = [(1, 0), (0, 1), (1, 1), (-1, 1)]
_BOTH_COLOURS = 3


class LineSettings(Settings):
    width: int = pydantic.Field(ge=1, le=MAX_SIDE)
    height: int = pydantic.Field(ge=1, le=MAX_SIDE)
    line: int = pydantic.Field(ge=2, le=MAX_SIDE)


class Mnk(StoneFamily):
    """Stones go on any empty cell, and `line` in a row win."""

    gravity: ClassVar[bool] = False
    colours = ("X", "O")
    settings: LineSettings

    def __init__(self, rules: Rules) -> None:
        settings = self.settings = checked(rules, LineSettings)
        if settings.line > max(settings.width, settings.height):
            raise RulesError(
                f"{rules.source}: a 'line' of {settings.line} does not fit on a "
                f"{settings.width}x{settings.height} board, so nobody could win. "
                "Shorten the line or enlarge the board."
            )
        board = square(settings.width, settings.height)
        self.use_board(board, self._codes(board))
        self.tables = LineTables(RULES.allocate())
        record = rules_of(self.tables.memory)
        board.fill(record)
        record.line, record.gravity = settings.line, self.gravity
        _fill_windows(board, settings.line, record)
        _fill_worth(settings.line, record)
        self.symmetries = len(board.symmetries)
        if self.gravity:
            record.images[1, : board.cells] = board.mapped(lambda x, y: (board.width - 1 - x, y))
            self.symmetries = min(2, board.width)
        self.features, self.move_features = line_features(board, self.gravity, record)
        self.max_moves = board.width if self.gravity else board.cells
        self.typical_plies = min(board.cells, 2 * settings.line**2 + 4)
        self.starts = self.start_states()

    def _codes(self, board: Board) -> list[int]:
        return list(range(board.cells))

    def build_state(self, contents: Array, colour: int) -> Array:
        columns = self.width if self.gravity else 0
        state = np.zeros(HEADER_WORDS + self.board.cells + columns, np.uint32)
        if set_up(self.tables, contents, colour, state) == _BOTH_COLOURS:
            raise PositionError("both colours have a line, but the first one ends the game.")
        return state

    def contents(self, state: Array) -> Array:
        words = state[HEADER_WORDS : HEADER_WORDS + self.board.cells]
        return (words & STONE) + 2 * (words >> HALF & STONE)

    def colour(self, state: Array) -> int:
        return int(header_of(state).colour)

    def describe(self) -> dict[str, str]:
        return {
            "Board": f"{self.width} columns by {self.height} rows.",
            "Start": self.start_topic("The board is empty."),
            "Moves": "Put a stone on any empty cell.",
            "Winning": f"{self.settings.line} or more stones in a row, column or diagonal win. "
            "A full board is a draw.",
        }

    def ending(self, state: Array, move_count: int) -> str:
        return "line" if header_of(state).result else "full board"


class ConnectFour(Mnk):
    """Stones fall to the bottom of a column."""

    gravity = True
    colours = ("Red", "Yellow")

    def _codes(self, board: Board) -> list[int]:
        return [column for column, _ in board.points]

    def build_state(self, contents: Array, colour: int) -> Array:
        filled = contents.reshape(self.height, self.width) > 0
        floating = np.flatnonzero((filled[:-1] & ~filled[1:]).any(axis=0))
        if len(floating):
            raise PositionError(
                f"column {floating[0] + 1} has a stone above an empty cell. "
                "Write the rows from the top down."
            )
        return super().build_state(contents, colour)

    def spell_move(self, move: int) -> str:
        return str(move + 1)

    def draw(self, state: Array) -> str:
        marks = [STONES[content] for content in self.contents(state)]
        return draw_cells(self.board, marks, list(map(self.spell_move, range(self.width))), [])

    def describe(self) -> dict[str, str]:
        return super().describe() | {"Moves": "Drop a stone into any column that has room."}


def _fill_windows(board: Board, line: int, record: Any) -> None:
    through: list[list[tuple[int, int]]] = [[] for _ in range(board.cells)]
    for first, (column, row) in enumerate(board.points):
        for dx, dy in _DIRECTIONS:
            if board.at(column + (line - 1) * dx, row + (line - 1) * dy) != NO_CELL:
                step = dy * board.width + dx
                for cell in range(first, first + line * step, step):
                    through[cell].append((first, step))
    for cell, windows in enumerate(through):
        record.window_count[cell] = len(windows)
        record.windows[cell, : len(windows)] = np.reshape(windows, (-1, 2))


def _fill_worth(line: int, record: Any) -> None:
    for lacking, worth in ((1, WINS), (2, 1 << LACKS_TWO), (3, 1 << LACKS_THREE)):
        if lacking <= line:
            record.worth[line - lacking, 0] += worth
            record.worth[0, line - lacking] += worth << HALF
