"""Lines of stones on a bitboard. A window is `line` cells in a row.

A stone in no window that its owner could still fill is turned into a wall, which is all that it
is. Positions that differ only in such stones then share one entry of the table.
"""

from typing import Any

from ruleshift.games.lines.family import Mnk
from ruleshift.kernel import Array, inline
from ruleshift.solving.sketches.bitboards import BITS, EMPTY, OTHER, OWN, Bitboards
from ruleshift.solving.sketches.contract import DRAW, NO, OPEN, WIN, YES

OWN_THREATS, OTHER_THREATS, OWN_LIVE, OTHER_LIVE = range(3, 7)
"""More words of a state: the empty cells that would win, and the cells of the open windows."""
USUAL_LINE = 4
"""Passed as a constant, so that the loops over a window are unrolled for it."""


class LineSketch(Bitboards):
    def __init__(self, family: Mnk, symmetries: Array) -> None:
        super().__init__(family, symmetries)
        self.board.line = family.settings.line

    @staticmethod
    def fits(family: Any) -> bool:
        longest_shift = (family.settings.line - 1) * (family.height + 2)
        return Bitboards.fits(family) and longest_shift <= BITS


@inline
def starts(room: int, step: int, line: int) -> int:
    """The first cells of the windows within `room`, in one direction."""
    found = room
    for i in range(1, line):
        found &= room >> i * step
    return found


@inline
def _covered(board: Any, room: int, line: int) -> int:
    cells = 0
    for direction in range(4):
        step = board.steps[direction]
        firsts = starts(room, step, line)
        for i in range(line):
            cells |= firsts << i * step
    return cells


@inline
def covered(board: Any, room: int) -> int:
    """The cells of the windows that lie within `room`."""
    if board.line == USUAL_LINE:
        return _covered(board, room, USUAL_LINE)
    return _covered(board, room, board.line)


@inline
def _threats(board: Any, stones: int, line: int) -> int:
    cells = 0
    for direction in range(4):
        step = board.steps[direction]
        for gap in range(line):
            run = -1
            for i in range(1, gap + 1):
                run &= stones << i * step
            for i in range(1, line - gap):
                run &= stones >> i * step
            cells |= run
    return cells


@inline
def threats(board: Any, stones: int) -> int:
    """The cells, empty or not, that complete a line of `stones`."""
    if board.line == USUAL_LINE:
        return _threats(board, stones, USUAL_LINE)
    return _threats(board, stones, board.line)


@inline
def find_threats(board: Any, state: Array) -> None:
    state[OWN_THREATS] = threats(board, state[OWN]) & state[EMPTY]
    state[OTHER_THREATS] = threats(board, state[OTHER]) & state[EMPTY]


@inline
def put_stone(board: Any, state: Array, cell: int, child: Array) -> None:
    """Write all but the open windows of the position after a move that does not win."""
    stones, empty = state[OWN] | 1 << cell, state[EMPTY] ^ 1 << cell
    child[OWN], child[OTHER], child[EMPTY] = state[OTHER], stones, empty
    child[OWN_THREATS] = state[OTHER_THREATS] & empty
    child[OTHER_THREATS] = threats(board, stones) & empty


@inline
def drop_dead_stones(board: Any, state: Array, reachable: int) -> None:
    """Find the open windows, given the empty cells that play can reach."""
    state[OWN_LIVE] = covered(board, state[OWN] | reachable)
    state[OTHER_LIVE] = covered(board, state[OTHER] | reachable)
    state[OWN] &= state[OWN_LIVE]
    state[OTHER] &= state[OTHER_LIVE]


@inline
def judge_threats(state: Array, playable: int, need: int) -> int:
    """The answer if a line comes in the next two plies, or can never come for who needs it."""
    if state[OWN_THREATS] & playable:
        return YES
    blocks = state[OTHER_THREATS] & playable
    if blocks & (blocks - 1) or (need == WIN and not state[OWN_LIVE]):
        return NO
    return YES if need == DRAW and not state[OTHER_LIVE] else OPEN
