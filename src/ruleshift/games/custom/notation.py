"""The text of a designer's positions and moves.

A position is the board's rows, the counters, and who moves: "x2/1o1/3 0,12 second".
"""

import re
from typing import Any

import numpy as np

from ruleshift.errors import PositionError
from ruleshift.games.boards.board import Board
from ruleshift.games.boards.text import draw_cells, read_cells, spell_cells
from ruleshift.games.custom.layout import FIRST_STEP, MAX_KINDS, NEUTRAL, PASS, STEP_BASE
from ruleshift.games.custom.source import Design
from ruleshift.kernel import Array

TURNS = ("first", "second")
LOWEST, HIGHEST = -(2**15), 2**15 - 1


def piece_letters(design: Design) -> list[str]:
    """PIECES: for each kind, the first player's letter and the second's."""
    given: Any = design.names.get("PIECES", "xo")
    pairs = given.split() if isinstance(given, str) else []
    letters = "".join(pairs)
    if not (
        1 <= len(pairs) <= MAX_KINDS
        and all(re.fullmatch("[A-Za-z]{2}", pair) for pair in pairs)
        and len(set(letters)) == len(letters)
    ):
        raise design.fault(
            "PIECES",
            "PIECES must give two letters for each kind of piece, the first player's and the "
            'second\'s, and use no letter twice. For two kinds write PIECES = "Pp Kk"',
        )
    return pairs


class Notation:
    def __init__(self, board: Board | None, pieces: list[str], start: Array) -> None:
        self.board = board
        self.cells = board.cells if board else 0
        self.symbols = ".#" + "".join(pieces)
        kinds = range(1, len(pieces) + 1)
        self.values = [0, NEUTRAL, *(player * kind for kind in kinds for player in (1, -1))]
        """What a cell holds, for each symbol."""
        self._start_counters = start[self.cells :].tolist()

    def spell_move(self, move: int) -> str:
        origin, target = divmod(move - FIRST_STEP, STEP_BASE)
        if self.board and move < self.cells:
            return self.board.names[move]
        if self.board and 0 <= origin < self.cells and target < self.cells:
            return self.board.names[origin] + self.board.names[target]
        return "pass" if move == PASS else str(move)

    def spell(self, array: Array, colour: int) -> str:
        rows = spell_cells(self.board, self._contents(array), self.symbols) if self.board else ""
        counters = ",".join(map(str, array[self.cells :].tolist()))
        return " ".join(filter(None, [rows, counters, TURNS[colour]]))

    def read(self, text: str) -> tuple[Array, int]:
        """The designer's array and the colour to move."""
        cells, words = [], text.split()
        if self.board:
            contents, words = read_cells(self.board, text, self.symbols)
            cells = [self.values[content] for content in contents]
        if not words or words[-1].lower() not in TURNS:
            raise PositionError("a position must end with who moves next: 'first' or 'second'.")
        counters = self._read_counters(" ".join(words[:-1]).replace(",", " ").split())
        return np.array(cells + counters, np.int16), TURNS.index(words[-1].lower())

    def draw(self, array: Array) -> str:
        lines = []
        if self.board:
            lines.append(draw_cells(self.board, [self.symbols[c] for c in self._contents(array)]))
        if self._start_counters:
            lines.append(f"Counters: {' '.join(map(str, array[self.cells :].tolist()))}")
        return "\n".join(lines)

    def _contents(self, array: Array) -> list[int]:
        return list(map(self.values.index, array[: self.cells].tolist()))

    def _read_counters(self, words: list[str]) -> list[int]:
        wanted = self._start_counters
        if self.board and not words:
            return wanted
        if len(words) != len(wanted):
            raise PositionError(
                f"the position has {len(words)} counters, but the game has {len(wanted)}."
                + (f" They start as {','.join(map(str, wanted)):.100}." if wanted else "")
            )
        for word in words:
            if not (re.fullmatch("[-+]?[0-9]{1,5}", word) and LOWEST <= int(word) <= HIGHEST):
                raise PositionError(
                    f"a counter is a whole number from {LOWEST} to {HIGHEST}, not '{word:.40}'."
                )
        return list(map(int, words))
