"""Mistakes in a designer's file, each as one line that names the file and the line."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ruleshift.errors import RulesError

MAX_LOOP_ROUNDS = 1_000_000
ENDLESS_LOOP, BAD_PLAYER, NO_PLAYER, BAD_RESULT, BAD_MOVE, TOO_MANY, NO_MOVES, BAD_PIECE = range(8)
_PROBLEMS = {
    ENDLESS_LOOP: f"this loop never ends (it was stopped after {MAX_LOOP_ROUNDS:,} rounds). "
    "Check its condition",
    BAD_PLAYER: "play() gave the turn to a third player, {}. The players are 1 and -1: "
    "return -player, or player for an extra turn",
    NO_PLAYER: "play() did not say who moves next. Return -player, or player for an extra turn",
    BAD_RESULT: "result() returned {}. Return the winner (1 or -1), 0 for a draw, "
    "or None while the game goes on",
    BAD_MOVE: "moves() gave the move {}. A move is a whole number from 0 to a billion",
    TOO_MANY: "moves() gave too many moves: there is room for {}. If the position really has more, "
    "set MAX_MOVES at the top of the file",
    NO_MOVES: "moves() gave no moves, but result() says that the game goes on. "
    "End the game in result(), or offer PASS",
    BAD_PIECE: "play() put {} in a cell, which is not a piece of this game. "
    "Declare every kind in PIECES",
}
# Compiled code is kept by its text, not its path, so it knows its file only by a number.
_names: dict[int, str] = {}


def name_file(file: int, name: str) -> None:
    _names[file] = name


class Fault(RulesError):
    """Something that a designer's function did. Compiled code can raise it."""

    def __init__(self, file: int, line: int, problem: int | str, value: Any = None) -> None:
        text = problem if isinstance(problem, str) else _PROBLEMS[problem].format(value)
        where = f"{_names[file]}, line {line}" if line else _names[file]
        super().__init__(f"{where}: {' '.join(text.split()).rstrip('.')}.")

    def __reduce__(self) -> Any:
        return RulesError, self.args


@contextmanager
def blaming(file: int, line: int = 0) -> Iterator[None]:
    """Run a designer's code uncompiled. `line` is blamed if the traceback has no line of theirs."""
    try:
        yield
    except Fault:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [at for frame, at in frames if frame.f_code.co_filename == code_name(file)]
        text = f"{type(error).__name__}: {error!s:.300}".removeprefix("RulesError: ")
        raise Fault(file, lines[-1] if lines else line, text.removesuffix(": ")) from None


def code_name(file: int) -> str:
    """What Python calls the file. No path, so that nothing reads a newer text from the disk."""
    return f"<rules {file:x}>"
