"""The keys, tables and notation of Othello."""

import numpy as np
import pydantic

from ruleshift.games.boards.board import square
from ruleshift.games.boards.kernels import MAX_SIDE
from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.family import Settings, checked
from ruleshift.games.othello.features import othello_features
from ruleshift.games.othello.kernels import (
    COLOUR,
    HALF,
    ROWS,
    RULES,
    OthelloTables,
    rules_of,
    set_up,
)
from ruleshift.kernel import Array
from ruleshift.rules import Rules


class OthelloSettings(Settings):
    width: int = pydantic.Field(ge=4, le=MAX_SIDE, multiple_of=2)
    height: int | None = pydantic.Field(None, ge=4, le=MAX_SIDE, multiple_of=2)
    """The same as the width unless it is set."""


class Othello(StoneFamily):
    settings: OthelloSettings

    def __init__(self, rules: Rules) -> None:
        settings = self.settings = checked(rules, OthelloSettings)
        board = square(settings.width, settings.height or settings.width)
        self.use_board(board, range(board.cells))
        self.tables = OthelloTables(RULES.allocate())
        record = rules_of(self.tables.memory)
        board.fill(record)
        self.symmetries = len(board.symmetries)
        self.features, self.move_features = othello_features(board, record)
        self.max_moves = board.cells
        self.typical_plies = board.cells - 4
        contents = np.zeros((board.height, board.width), np.int8)
        x, y = board.width // 2, board.height // 2
        contents[y - 1 : y + 1, x - 1 : x + 1] = [[2, 1], [1, 2]]
        self.starts = self.start_states(contents.ravel())

    def build_state(self, contents: Array, colour: int) -> Array:
        state = np.zeros(ROWS + 2 * self.height, np.int64)
        set_up(self.tables, contents, colour, state)
        return state

    def contents(self, state: Array) -> Array:
        bits = (state[ROWS : ROWS + self.height, None] >> np.arange(self.width)).ravel()
        mover = self.colour(state)
        return (bits & 1) * (1 + mover) + (bits >> HALF & 1) * (2 - mover)

    def colour(self, state: Array) -> int:
        return int(state[COLOUR])

    def describe(self) -> dict[str, str]:
        return {
            "Board": f"{self.width} columns by {self.height} rows.",
            "Start": self.start_topic("Two discs each, crossed in the centre. Black moves first."),
            "Moves": "Place a disc so that it encloses a line of the opponent's, and turn those "
            "over. Pass only when there is no such move.",
            "Winning": "The game ends when neither side can move. More discs win; equal numbers "
            "draw.",
        }

    def ending(self, state: Array, move_count: int) -> str:
        return "full board" if self.contents(state).all() else "no moves"
