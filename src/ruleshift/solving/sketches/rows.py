"""m,n,k games. A stone never hurts its owner, so a cell in no open window is a wall too.

The side that needs a win is the attacker. A window's gap is the set of its empty cells.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.games.lines.family import Mnk
from ruleshift.kernel import Array, inline, kernel
from ruleshift.kernel.bits import count_ones, trailing_zeros
from ruleshift.kernel.memory import stack_array
from ruleshift.solving.sketches import contract
from ruleshift.solving.sketches.bitboards import BITS, EMPTY, OTHER, OWN, board_keys, board_of
from ruleshift.solving.sketches.contract import EVERYWHERE, NO, OPEN, WIN, YES
from ruleshift.solving.sketches.windows import (
    OTHER_LIVE,
    OTHER_THREATS,
    OWN_LIVE,
    LineSketch,
    drop_dead_stones,
    find_threats,
    judge_threats,
    put_stone,
    starts,
)

CERTAIN = 1 << 32
"""A potential of 1."""
PAIR_WORTH = 8000
"""To a cell's order, of being in a gap of two. Each further cell halves it."""
_gap_list = stack_array(4 * BITS, np.int64)
_cell_list = stack_array(BITS, np.int64)


class RowTables(NamedTuple):
    memory: Array


class Rows(LineSketch):
    kind = RowTables
    pace = 6_000_000
    hopeful_cells = 36

    def __init__(self, family: Mnk) -> None:
        super().__init__(family, family.board.symmetries)
        board = self.board
        board.symmetric_until = family.board.cells // 3
        board.masks = [sum(1 << i * int(step) for i in range(board.line)) % 2**BITS
                       for step in board.steps]  # fmt: skip


@inline
def _tidy(board: Any, state: Array) -> None:
    drop_dead_stones(board, state, state[EMPTY])
    state[EMPTY] &= state[OWN_LIVE] | state[OTHER_LIVE]


@contract.set_up.register(RowTables)
@kernel
def set_up(sketch: RowTables, state: Array) -> None:
    find_threats(board_of(sketch.memory), state)
    _tidy(board_of(sketch.memory), state)


@contract.advance.register(RowTables)
@inline
def advance(sketch: RowTables, state: Array, move: int, child: Array) -> bool:
    put_stone(board_of(sketch.memory), state, move, child)
    _tidy(board_of(sketch.memory), child)
    return True


@kernel
def _list_gaps(board: Any, stones: int, empty: int, gaps: Array) -> int:
    """The gaps of the windows open for `stones`. `masks` has a window in each direction."""
    count = 0
    for direction in range(4):
        firsts = starts(stones | empty, board.steps[direction], board.line)
        while firsts:
            gaps[np.uint64(count)] = board.masks[direction] << trailing_zeros(firsts) & empty
            count += 1
            firsts &= firsts - 1
    return count


@inline
def _has_fork(gaps: Array, count: int) -> bool:
    """Whether one stone makes two threats."""
    seen = 0
    for i in range(count):
        if count_ones(gaps[i]) == 2:
            if gaps[i] & seen:
                for j in range(i):
                    if count_ones(gaps[j]) == 2 and count_ones(gaps[i] & gaps[j]) == 1:
                        return True
            seen |= gaps[i]
    return False


@inline
def _potential(gaps: Array, count: int) -> int:
    """The sum of 2**-size over the gaps that cannot simply be paired off. Spoils `gaps`.

    A gap with two cells of its own is harmless: the defender answers one with the other. By Erdős
    and Selfridge (1973) the defender stops all the rest if it moves at a potential below 1.
    """
    while True:
        once = twice = kept = potential = 0
        for i in range(count):
            twice |= once & gaps[i]
            once |= gaps[i]
        for i in range(count):
            gap = gaps[np.uint64(kept)] = gaps[i]
            stays = count_ones(gap & ~twice) < 2
            kept += stays
            potential += stays * (CERTAIN >> count_ones(gap))
        if kept == count:
            return potential
        count = kept


@contract.judge.register(RowTables)
@kernel
def judge(sketch: RowTables, state: Array, history: Array, need: int) -> tuple[int, int]:
    board, empty, gaps = board_of(sketch.memory), state[EMPTY], _gap_list()
    answer = judge_threats(state, empty, need)
    if answer != OPEN:
        return answer, EVERYWHERE
    count = _list_gaps(board, state[OWN], empty, gaps)
    if not state[OTHER_THREATS] and _has_fork(gaps, count):
        return YES, EVERYWHERE
    if need == WIN:  # The attacker's move at most doubles the potential.
        return (NO if 2 * _potential(gaps, count) < CERTAIN else OPEN), EVERYWHERE
    count = _list_gaps(board, state[OTHER], empty, gaps)
    return (YES if _potential(gaps, count) < CERTAIN else OPEN), EVERYWHERE


@inline
def _weigh_cells(board: Any, state: Array, worth: Array, shared: Array) -> None:
    """Write each empty cell's potential, and the cells that are in every gap that it is in."""
    gaps = _gap_list()
    for cell in range(BITS):
        worth[cell], shared[cell] = 0, -1
    for side in (OWN, OTHER):
        for i in range(_list_gaps(board, state[side], state[EMPTY], gaps)):
            left, size = gaps[i], count_ones(gaps[i])
            weight = PAIR_WORTH >> min(size - 2, 3)
            while left:
                at = np.uint64(trailing_zeros(left))
                worth[at] += weight
                shared[at] &= gaps[i]
                left &= left - 1


@contract.list_moves.register(RowTables)
@kernel
def list_moves(sketch: RowTables, state: Array, history: Array, moves: Array, orders: Array) -> int:
    """A cell is left out for one that is in all of its windows; of equals, the lowest stays."""
    if state[OTHER_THREATS]:
        moves[0], orders[0] = trailing_zeros(state[OTHER_THREATS]), 0
        return 1
    worth, shared = _cell_list(), _cell_list()
    _weigh_cells(board_of(sketch.memory), state, worth, shared)
    count, kept = 0, state[EMPTY]
    for cell in range(BITS - 1, -1, -1):
        if kept >> cell & 1:
            if shared[cell] & kept == 1 << cell:
                moves[np.uint64(count)], orders[np.uint64(count)] = cell, worth[cell]
                count += 1
            else:
                kept ^= 1 << cell
    return count


@contract.keys.register(RowTables)
@inline
def keys(sketch: RowTables, state: Array, history: Array) -> tuple[np.uint64, np.uint64]:
    return board_keys(board_of(sketch.memory), state)
