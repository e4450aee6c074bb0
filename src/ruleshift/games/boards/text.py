"""A board's contents as one line of text, and as a picture.

contents: an integer for each cell, which indexes `symbols`; symbols[0] stands for an empty cell.
The line gives rows from the top, with a number for a run of empty cells: "x2/1o1/3".
"""

import re
from collections.abc import Sequence

import numpy as np

from ruleshift.errors import PositionError
from ruleshift.games.boards.board import Board
from ruleshift.kernel import Array

STONES = ".xo"
MAX_POSITION_LENGTH = 10_000


def spell_cells(board: Board, contents: Sequence[int] | Array, symbols: str = STONES) -> str:
    """The rows of a position, as `read_cells` takes them."""
    rows = "/".join("".join(symbols[contents[cell]] for cell in row) for row in board.rows)
    return re.sub(re.escape(symbols[0]) + "+", lambda run: str(len(run[0])), rows)


def read_cells(board: Board, text: str, symbols: str = STONES) -> tuple[Array, list[str]]:
    """The contents that `text` starts with, as int8[cells], and the words after them.

    Rows end at a slash or a line break. Empty cells may also be written one by one.
    """
    if len(text) > MAX_POSITION_LENGTH:
        raise PositionError(f"a position may be at most {MAX_POSITION_LENGTH:,} characters long.")
    if symbols == symbols.lower():
        text = text.lower()
    if "/" in text:
        first, *words = re.sub(r"\s*/\s*", "/", text).split()
        rows = first.split("/")
    else:
        words = text.split()
        rows, words = words[: board.height], words[board.height :]
    if len(rows) != board.height:
        raise PositionError(
            f"the position has {len(rows)} {'row' if len(rows) == 1 else 'rows'}, but the board "
            f"has {board.height}. An empty board is '{spell_cells(board, [0] * board.cells)}'."
        )
    contents = [_read_row(board, index, row, symbols) for index, row in enumerate(rows)]
    return np.concatenate(contents).astype(np.int8), words


def _read_row(board: Board, index: int, text: str, symbols: str) -> list[int]:
    where = f"row {index + 1} from the top ('{text:.40}')"
    contents: list[int] = []
    for run, symbol in re.findall(r"([0-9]{1,3})|(.)", text):
        if symbol and symbol not in symbols:
            raise PositionError(
                f"{where} has {symbol!r}. Use {' or '.join(symbols[1:])} for a piece, "
                f"and '{symbols[0]}' or a number for empty cells."
            )
        contents += [symbols.index(symbol)] if symbol else [0] * int(run)
    if len(contents) != len(board.rows[index]):
        raise PositionError(
            f"{where} has {len(contents)} cells, but the board has {len(board.rows[index])} there."
        )
    return contents


def draw_cells(
    board: Board,
    marks: Sequence[str],
    column_names: Sequence[str] | None = None,
    row_names: Sequence[str] | None = None,
) -> str:
    """A picture for a terminal, with a short mark for each cell. Names default to the board's."""
    half = (max(map(len, marks)) + 2) // 2
    size = 2 * half - 1
    lines: dict[int, dict[int, str]] = {row: {} for row in range(-1, board.height)}

    def put(column: float, row: int, mark: str) -> None:
        lines[row][round((column + board.slant * row) * 2 * half)] = mark.rjust(size)

    for (column, row), mark in zip(board.points, marks):
        put(column, row, mark)
    for column, name in enumerate(column_names or board.column_names):
        put(column, min(y for x, y in board.points if x == column) - 1, name)
    for row, name in enumerate(board.row_names if row_names is None else row_names):
        put(board.points[board.rows[row][0]][0] - 1, row, name)
    # Places are those of a mark's last character, so that two-digit row names line up.
    left = min(place - len(mark) for line in lines.values() for place, mark in line.items())
    return "\n".join(_joined(line, left) for line in lines.values())


def _joined(marks: dict[int, str], left: int) -> str:
    text = ""
    for place, mark in sorted(marks.items()):
        text = text.ljust(place - len(mark) - left) + mark
    return text
