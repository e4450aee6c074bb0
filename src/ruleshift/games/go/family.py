"""The keys, tables and notation of Go."""

from collections.abc import Sequence

import numpy as np
import pydantic

from ruleshift.errors import PositionError, RulesError
from ruleshift.games.boards.board import Board, square
from ruleshift.games.boards.kernels import NO_CELL
from ruleshift.games.boards.padded import fill_padded
from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.family import Settings, checked
from ruleshift.games.go.features import position_features
from ruleshift.games.go.groups import (
    CONTENT_MASK,
    FACTS_MASK,
    HEADER_WORDS,
    LIBERTIES,
    MAX_LIBERTIES,
    MAX_SIDE,
    NO_POINT,
    RULES,
    GoTables,
    bit_of,
    header_of,
    rules_of,
)
from ruleshift.games.go.kernels import score, set_up, stone_keys
from ruleshift.games.go.move_features import move_features
from ruleshift.games.go.sets import only, put
from ruleshift.kernel import Array
from ruleshift.rules import Rules

MAX_KOMI = 1000
MAX_HANDICAP = 9


class GoSettings(Settings):
    width: int = pydantic.Field(ge=2, le=MAX_SIDE)
    height: int | None = pydantic.Field(None, ge=2, le=MAX_SIDE)
    """The same as the width unless it is set."""
    komi: float = pydantic.Field(ge=-MAX_KOMI, le=MAX_KOMI, allow_inf_nan=False)
    suicide: bool = False
    handicap: int = pydantic.Field(0, ge=0, le=MAX_HANDICAP)


class Go(StoneFamily):
    settings: GoSettings
    has_margins = True

    def __init__(self, rules: Rules) -> None:
        settings = self.settings = checked(rules, GoSettings)
        board = square(settings.width, settings.height or settings.width, go_names=True)
        self.tables = GoTables(RULES.allocate())
        record = rules_of(self.tables.memory)
        self._points = fill_padded(board, board.symmetries, record)
        self.symmetries = len(board.symmetries)
        self.use_board(board, self._points.tolist())
        record.komi, record.suicide, record.keys = settings.komi, settings.suicide, stone_keys()
        record.column_at[self._points], record.row_at[self._points] = np.array(board.points).T
        put(record.on_board, sum(only(bit_of(record, point)) for point in self._points))
        self.features = position_features(board, record)
        self.move_features = move_features(board, record)
        self.max_moves = board.cells + 1
        self.typical_plies = board.cells * 3 // 2 + 10
        contents = np.zeros(board.cells, np.int8)
        contents[_handicap_cells(board, settings, rules.source_of("handicap"))] = 1
        self.starts = self.start_states(contents, colour=int(settings.handicap > 0))

    def build_state(self, contents: Array, colour: int) -> Array:
        record = rules_of(self.tables.memory)
        # A spare row lets a pass over the board look two steps down.
        state = np.zeros(HEADER_WORDS + record.points + int(record.stride), np.uint16)
        set_up(self.tables, contents, colour, state)
        free = state[HEADER_WORDS + self._points] >> LIBERTIES & MAX_LIBERTIES
        dead = np.flatnonzero((contents > 0) & (free == 0))
        if len(dead):
            raise PositionError(f"the group at {self.board.names[dead[0]]} has no liberties.")
        return state

    def contents(self, state: Array) -> Array:
        return state[HEADER_WORDS + self._points] & CONTENT_MASK

    def colour(self, state: Array) -> int:
        return int(header_of(state).colour)

    def score(self, state: Array) -> float:
        """Black's margin by area, komi included, with every stone counted as alive."""
        return score(self.tables, state)

    def spell_state(self, state: Array) -> str:
        header, text = header_of(state), super().spell_state(state)
        if header.ko != NO_POINT:
            text += f" ko={self.spell_move(int(header.ko))}"
        return f"{text} passes={header.passes}" if header.passes else text

    def read_details(self, state: Array, words: Sequence[str]) -> None:
        header = header_of(state)
        for word in words:
            key, _, value = word.partition("=")
            if key == "passes" and value in ("0", "1", "2"):
                header.passes = int(value)
            elif key == "ko" and self.board.cell(value) != NO_CELL:
                header.ko = self._ko_point(state, self.board.cell(value))
            else:
                raise PositionError(
                    f"'{word:.20}' cannot follow the colour to move. "
                    "Only ko=POINT and passes=1 or passes=2 can."
                )

    def _ko_point(self, state: Array, cell: int) -> int:
        facts = state[HEADER_WORDS + self._points] & FACTS_MASK
        around, enemy = facts[self.board.neighbours[cell]], 2 - self.colour(state)
        surrounded = not facts[cell] and (around & CONTENT_MASK == enemy).all()
        if not surrounded or enemy | 1 << LIBERTIES not in around:
            raise PositionError(f"there is no ko at {self.board.names[cell]} for the mover.")
        return self.codes[cell]

    def describe(self) -> dict[str, str]:
        settings, start = self.settings, "The board is empty, and Black moves first."
        if settings.handicap:
            start = f"Black has {settings.handicap} handicap stones, and White moves first."
        return {
            "Board": f"{self.width} by {self.height} points.",
            "Start": self.start_topic(start),
            "Moves": "Put a stone on an empty point, or pass. Groups without liberties are "
            "captured. No move may bring back an earlier board.",
            "Suicide": "A move may give up the mover's own group of two or more stones."
            if settings.suicide
            else "A move may not leave its own group without liberties.",
            "Winning": "Two passes end the game. The larger area wins: stones on the board, and "
            "empty points that only they reach.",
            "Komi": f"White gets {settings.komi:g} points.",
        }

    def ending(self, state: Array, move_count: int) -> str:
        return "two passes"


def _handicap_cells(board: Board, settings: GoSettings, source: str) -> list[int]:
    """Where the Go Text Protocol's fixed_handicap puts Black's stones."""
    stones, sides = settings.handicap, (board.width, board.height)
    if stones == 0:
        return []
    most = 0 if min(sides) < 7 else MAX_HANDICAP if all(n % 2 and n > 7 for n in sides) else 4
    if settings.start is not None:
        raise RulesError(f"{source}: set 'handicap' or 'start', not both.")
    if not 2 <= stones <= most:
        choice = f"2 to {most} stones" if most else "none"
        raise RulesError(
            f"{source}: 'handicap' cannot be {stones}: a {sides[0]}x{sides[1]} board takes "
            f"{choice}. Change 'komi' instead, or place stones with 'start'."
        )
    left, top = (3 if side >= 13 else 2 for side in sides)
    right, bottom = board.width - 1 - left, board.height - 1 - top
    x, y = board.width // 2, board.height // 2
    points = [(left, bottom), (right, top), (left, top), (right, bottom)]
    points += [(left, y), (right, y), (x, bottom), (x, top)]
    if stones > 4 and stones % 2:
        points[stones - 1 :] = [(x, y)]
    return [board.at(*point) for point in points[:stones]]
