"""A board's contents as one line of text, and as a picture.

contents: an integer for each cell, which indexes `symbols`; symbols[0] stands for an empty cell.
The line gives rows from the top, with a number for a run of empty cells: "x2/1o1/3".
"""

import functools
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
    cells = np.asarray(contents, np.uint8).tobytes().decode("latin-1").translate(symbols)
    text = "/".join([cells[row[0] : row[-1] + 1] for row in board.rows])
    for run in range(board.width, 0, -1):
        text = text.replace(symbols[0] * run, str(run))
    return text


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
    parts = re.split("([0-9]{1,3})", "/".join(rows))
    parts[1::2] = [symbols[0] * int(run) for run in parts[1::2]]
    in_full = "".join(parts).split("/")
    for index, (row, cells) in enumerate(zip(board.rows, in_full)):
        if (unknown := cells.lstrip(symbols)) or len(cells) != len(row):
            fault = f"{len(cells)} cells, but the board has {len(row)} there."
            if unknown:
                fault = (
                    f"{unknown[0]!r}. Use {' or '.join(symbols[1:])} for a piece, "
                    f"and '{symbols[0]}' or a number for empty cells."
                )
            raise PositionError(f"row {index + 1} from the top ('{rows[index]:.40}') has {fault}")
    numbers = bytes.maketrans(symbols.encode(), bytes(range(len(symbols))))
    return np.frombuffer(bytearray("".join(in_full).encode().translate(numbers)), np.int8), words


def draw_cells(
    board: Board,
    marks: Sequence[str],
    column_names: Sequence[str] | None = None,
    row_names: Sequence[str] | None = None,
) -> str:
    """A picture for a terminal, with a short mark for each cell. Names default to the board's."""
    size = max(map(len, marks)) | 1
    columns = tuple(column_names or board.column_names)
    rows = tuple(board.row_names if row_names is None else row_names)
    return _frame(board, size, columns, rows) % tuple(marks)


@functools.lru_cache(32)
def _frame(
    board: Board, size: int, column_names: tuple[str, ...], row_names: tuple[str, ...]
) -> str:
    """The picture as a format, with a field `size` wide for each cell."""
    field = "\0" * size
    lines: dict[int, dict[int, str]] = {row: {} for row in range(-1, board.height)}

    def put(column: float, row: int, mark: str) -> None:
        lines[row][round((column + board.slant * row) * (size + 1))] = mark.rjust(size)

    for column, row in board.points:
        put(column, row, field)
    for column, name in enumerate(column_names):
        put(column, min(y for x, y in board.points if x == column) - 1, name)
    for row, name in enumerate(row_names):
        put(board.points[board.rows[row][0]][0] - 1, row, name)
    # Places are those of a mark's last character, so that two-digit row names line up.
    left = min(place - len(mark) for line in lines.values() for place, mark in line.items())
    picture = "\n".join(_joined(line, left) for line in lines.values())
    return picture.replace(field, f"%{size}s")


def _joined(marks: dict[int, str], left: int) -> str:
    text = ""
    for place, mark in sorted(marks.items()):
        text = text.ljust(place - len(mark) - left) + mark
    return text
