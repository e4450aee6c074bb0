"""The keys, tables and notation of Hex."""

import numpy as np
import pydantic

from ruleshift.games.boards.board import Board, rhombus
from ruleshift.games.boards.kernels import MAX_SIDE
from ruleshift.games.boards.padded import fill_padded
from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.family import Settings, checked
from ruleshift.games.hex.features import hex_features
from ruleshift.games.hex.kernels import (
    CONTENT,
    EDGES,
    HEADER_WORDS,
    RIM,
    RULES,
    HexTables,
    header_of,
    rules_of,
    set_up,
)
from ruleshift.kernel import Array
from ruleshift.rules import Rules


class HexSettings(Settings):
    width: int = pydantic.Field(ge=1, le=MAX_SIDE)
    height: int | None = pydantic.Field(None, ge=1, le=MAX_SIDE)
    """The same as the width unless it is set."""


class Hex(StoneFamily):
    settings: HexSettings

    def __init__(self, rules: Rules) -> None:
        settings = self.settings = checked(rules, HexSettings)
        board = rhombus(settings.width, settings.height or settings.width)
        self.tables = HexTables(RULES.allocate())
        record = rules_of(self.tables.memory)
        # The board's mirrors exchange the colours' edges; only the half turn keeps them.
        cells = np.arange(board.cells)
        self._points = fill_padded(board, np.array([cells, cells[::-1]]), record)
        self.symmetries = 2
        self.use_board(board, self._points.tolist())
        record.steps[:] = [dy * (board.width + 1) + dx for dx, dy in board.steps]
        record.blank[:] = RIM
        record.blank[self._points] = _blank_words(board)
        self.features, self.move_features = hex_features(board, self._points, record)
        self.max_moves = board.cells
        self.typical_plies = max(2, board.cells * 3 // 5)
        self.starts = self.start_states()

    def build_state(self, contents: Array, colour: int) -> Array:
        state = np.zeros(HEADER_WORDS + rules_of(self.tables.memory).points, np.uint16)
        set_up(self.tables, contents, colour, state)
        return state

    def contents(self, state: Array) -> Array:
        return state[HEADER_WORDS + self._points] >> CONTENT

    def colour(self, state: Array) -> int:
        return int(header_of(state).colour)

    def describe(self) -> dict[str, str]:
        return {
            "Board": f"A rhombus of hexagons, {self.width} columns by {self.height} rows.",
            "Start": self.start_topic("The board is empty, and Black moves first."),
            "Moves": "Put a stone on any empty cell.",
            "Winning": "Black wins by joining the top and bottom edges, White by joining the "
            "left and right. There are no draws.",
        }

    def ending(self, state: Array, move_count: int) -> str:
        return "connection"


def _blank_words(board: Board) -> Array:
    """The words of the empty board's cells."""
    words = board.edges.astype(np.int64) << EDGES
    columns, rows = np.array(board.points).T
    for direction, (dx, dy) in enumerate(board.steps):
        past_black = (rows + dy < 0) | (rows + dy >= board.height)
        past_white = (columns + dx < 0) | (columns + dx >= board.width)
        words += 3**direction * ((past_black + 2 * past_white) % 3)
    return words
