"""Othello. The moves that leave the opponent the fewest replies are tried first."""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.games.boards.stones import StoneFamily
from ruleshift.kernel import Array, inline, kernel
from ruleshift.kernel.bits import count_ones
from ruleshift.solving.sketches import contract
from ruleshift.solving.sketches.bitboards import (
    BITS,
    EMPTY,
    OTHER,
    OWN,
    Bitboards,
    board_keys,
    board_of,
    list_cells,
)
from ruleshift.solving.sketches.contract import EVERYWHERE, NO, NO_KEY, OPEN, YES

MOVES = 3
"""One more word of a state: the mover's."""
CORNERS = 0
"""In `masks`."""
PASS = BITS
TOO_FEW_TO_STORE = 5
"""Empty cells."""


class OthelloTables(NamedTuple):
    memory: Array


class Othello(Bitboards):
    kind = OthelloTables
    pace = 15_000_000
    hopeful_cells = 32

    def __init__(self, family: StoneFamily) -> None:
        board = family.board
        super().__init__(family, board.symmetries)
        self.board.symmetric_until = board.cells // 3
        self.board.line = max(board.width, board.height) - 2
        self.board.masks[CORNERS] = self.bits[board.corners > 0].sum()

    def code(self, move: int) -> int:
        return self.family.board.cells if move == PASS else super().code(move)


@inline
def _runs(board: Any, starts: int, other: int, step: int) -> tuple[int, int]:
    """The runs of `other`, up to `line` long, that start beside `starts`: ahead and behind."""
    ahead, behind = starts << step & other, starts >> step & other
    for _ in range(3):
        ahead, behind = ahead | ahead << step & other, behind | behind >> step & other
    for _ in range(4, board.line):
        ahead, behind = ahead | ahead << step & other, behind | behind >> step & other
    return ahead, behind


@inline
def _moves(board: Any, own: int, other: int, empty: int) -> int:
    found = 0
    for direction in range(4):
        step = board.steps[direction]
        ahead, behind = _runs(board, own, other, step)
        found |= ahead << step | behind >> step
    return found & empty


@contract.set_up.register(OthelloTables)
@kernel
def set_up(sketch: OthelloTables, state: Array) -> None:
    state[MOVES] = _moves(board_of(sketch.memory), state[OWN], state[OTHER], state[EMPTY])


@contract.advance.register(OthelloTables)
@inline
def advance(sketch: OthelloTables, state: Array, move: int, child: Array) -> bool:
    board, own, other = board_of(sketch.memory), state[OWN], state[OTHER]
    disc, flips = 0 if move == PASS else 1 << move, 0
    for direction in range(4):
        step = board.steps[direction]
        ahead, behind = _runs(board, disc, other, step)
        flips |= (ahead if ahead << step & own else 0) | (behind if behind >> step & own else 0)
    own, other, empty = other ^ flips, own | flips | disc, state[EMPTY] ^ disc
    child[OWN], child[OTHER], child[EMPTY] = own, other, empty
    child[MOVES] = _moves(board, own, other, empty)
    return True


@inline
def _stable(board: Any, discs: int) -> int:
    """Discs that can never be turned: on each line, beside the rim or another of them."""
    stable, grown = 0, discs & board.masks[CORNERS]
    while grown != stable:
        stable, loose, grown = grown, board.cells ^ grown, discs
        for direction in range(4):
            step = board.steps[direction]
            grown &= ~(loose << step & loose >> step)
    return stable


@contract.judge.register(OthelloTables)
@inline
def judge(sketch: OthelloTables, state: Array, history: Array, need: int) -> tuple[int, int]:
    board, own, other = board_of(sketch.memory), state[OWN], state[OTHER]
    if not state[MOVES] and not _moves(board, other, own, state[EMPTY]):
        return (YES if count_ones(own) - count_ones(other) >= need else NO), EVERYWHERE
    too_many = count_ones(board.cells) - need
    if 2 * count_ones(other) > too_many and 2 * count_ones(_stable(board, other)) > too_many:
        return NO, EVERYWHERE
    return OPEN, EVERYWHERE


@contract.list_moves.register(OthelloTables)
@inline
def list_moves(
    sketch: OthelloTables, state: Array, history: Array, moves: Array, orders: Array
) -> int:
    if state[MOVES]:
        return list_cells(board_of(sketch.memory), state[MOVES], moves, orders)
    moves[0], orders[0] = PASS, 0
    return 1


@inline
def _around(board: Any, cells: int) -> int:
    found = 0
    for direction in range(4):
        found |= cells << board.steps[direction] | cells >> board.steps[direction]
    return found


@contract.promise.register(OthelloTables)
@inline
def promise(sketch: OthelloTables, child: Array) -> int:
    """The weights were fitted on 6x6 positions with 22 empty cells."""
    board, empty, discs = board_of(sketch.memory), child[EMPTY], child[OTHER]
    corners = board.masks[CORNERS]
    replies = count_ones(child[MOVES]) + count_ones(child[MOVES] & corners)
    score = 1000 * count_ones(discs & corners) - 2000 * replies
    score -= 300 * count_ones(_around(board, discs) & empty)
    score -= 500 * count_ones(_around(board, corners & empty) & discs)
    if count_ones(empty) > 8:
        score += 1000 * count_ones(_moves(board, discs, child[OWN], empty))
        score += 700 * count_ones(_stable(board, discs))
        score += 300 * count_ones(_around(board, child[OWN]) & empty)
    return score


@contract.keys.register(OthelloTables)
@inline
def keys(sketch: OthelloTables, state: Array, history: Array) -> tuple[np.uint64, np.uint64]:
    if count_ones(state[EMPTY]) <= TOO_FEW_TO_STORE:
        return NO_KEY, NO_KEY
    return board_keys(board_of(sketch.memory), state)
