"""What the prover asks of a sketch.

Every question has a yes-or-no answer: can the mover get what it needs? If one side needs a win,
the other needs a draw, so exactly one of them succeeds.

sketch:  a NamedTuple that one search owns. Its class picks the implementation.
history: as for the game's hooks.
zone:    the moves that an answer rests on, one bit each. The side that fails would fail even if
         it were given all the others for free. A sketch that cannot tell says EVERYWHERE.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ruleshift.games.boards.board import Board
from ruleshift.games.game import Position
from ruleshift.kernel import Array, hook

NO, YES, OPEN = 0, 1, 2
DRAW, WIN = 0, 1
"""The needs, which are also the least values that meet them."""
EVERYWHERE = -1
NO_KEY = np.uint64(0)
MOST_CREDIT = 1024
"""What the search may add to a move's order, or take off, for its record elsewhere."""


class Sketch(ABC):
    tables: Any
    """The NamedTuple that the hooks receive."""
    max_moves: int
    pace: int
    """Roughly the nodes in a second. Allowances are counted in it, so that they repeat exactly."""
    knows_pie_rule: bool = False

    @abstractmethod
    def state(self, position: Position) -> Array:
        """An unfinished position as the hooks know it, once `set_up` has run."""

    @abstractmethod
    def is_hopeful(self, position: Position) -> bool:
        """Whether minutes of search have any chance of reaching the end of the game."""

    def code(self, move: int) -> int:
        """The game's own number for a move."""
        return move

    def need(self, position: Position, need: int) -> int:
        """A need with the same answer. Where nobody draws, one spelling shares more entries."""
        return need

    def needs_horizon(self, position: Position) -> bool:
        """Whether a search would lose itself in long lines, and should go deeper by steps."""
        return False


def off_centre(board: Board) -> Array:
    """Each cell's distance from the middle of the board, for ordering moves."""
    return np.linalg.norm(board.centres - board.centres.mean(axis=0), axis=1)


@hook
def set_up(sketch: Any, state: Array) -> None:
    """Work out what `Sketch.state` left blank."""


@hook
def judge(sketch: Any, state: Array, history: Array, need: int) -> tuple[int, int]:
    """YES or NO with its zone if that is certain without a search, as at the end; else OPEN."""
    raise NotImplementedError


@hook
def list_moves(sketch: Any, state: Array, history: Array, moves: Array, orders: Array) -> int:
    """Write the moves of an OPEN position, and how soon to try each. Returns how many.

    Leave a move out only if it is certain to be no better than one that is listed.
    """
    raise NotImplementedError


@hook
def advance(sketch: Any, state: Array, move: int, child: Array) -> bool:
    """Write the position after `move` to `child`. Returns whether the mover has changed."""
    raise NotImplementedError


@hook
def promise(sketch: Any, child: Array) -> int:
    """What to add to the order of the move that led to an OPEN `child`."""
    return 0


@hook
def keys(sketch: Any, state: Array, history: Array) -> tuple[np.uint64, np.uint64]:
    """Two independent hashes of everything that the rest of the game depends on.

    The first is NO_KEY where searching again is quicker than asking the table.
    """
    raise NotImplementedError


@hook
def trace(sketch: Any, state: Array) -> np.uint64:
    """What a position adds to the history."""
    return NO_KEY
