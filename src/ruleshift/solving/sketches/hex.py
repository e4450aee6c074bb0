"""Hex. A stone never hurts its owner, so every answer has a zone: the cells that the win uses.

Once one move has lost, only moves inside that zone are worth trying (van Rijswijck's pattern
search). Wins by a chain of bridges are seen without a search.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.games.boards.board import BOTTOM, LEFT, RIGHT, TOP
from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.game import Position
from ruleshift.kernel import Array, inline, kernel
from ruleshift.kernel.bits import trailing_zeros
from ruleshift.kernel.memory import stack_array
from ruleshift.solving.sketches import contract
from ruleshift.solving.sketches.bitboards import (
    BITS,
    EMPTY,
    OTHER,
    OWN,
    Bitboards,
    board_of,
    hash_words,
    list_cells,
)
from ruleshift.solving.sketches.contract import NO, OPEN, off_centre

COLOUR = 3
"""One more word of a state. masks[2 * colour] and the next are the edges that a colour joins."""
UNJOINED = -1
FAR = 12
DETOUR, MOST_DETOURS = 1000, 6
"""What a step off either side's best path costs in a move's order; fitted on 6x6."""
_list = stack_array(BITS, np.int64)


class HexTables(NamedTuple):
    memory: Array


class Hex(Bitboards):
    kind = HexTables
    pace = 10_000_000
    hopeful_cells = 36

    def __init__(self, family: StoneFamily) -> None:
        board = family.board
        super().__init__(family, np.arange(board.cells)[None])
        edges = (TOP, BOTTOM, LEFT, RIGHT)
        self.board.masks = [self.bits[board.edges & edge > 0].sum() for edge in edges]
        self.board.orders[self.places] = -500 * off_centre(board)

    def state(self, position: Position) -> Array:
        state = super().state(position)
        state[COLOUR] = self.family.colour(position.state)
        return state

    def need(self, position: Position, need: int) -> int:
        return self.family.colour(position.state)


@inline
def _around(board: Any, cells: int) -> int:
    right, slant = board.steps[1], board.steps[3]
    ahead = cells << 1 | cells << right | cells << slant
    return ahead | cells >> 1 | cells >> right | cells >> slant


@inline
def _group(board: Any, seeds: int, stones: int) -> int:
    """The stones that are joined to those among `seeds`."""
    group, grown = 0, seeds & stones
    while grown != group:
        group, grown = grown, (grown | _around(board, grown)) & stones
    return group


@inline
def _list_liberties(board: Any, stones: int, empty: int, colour: int, liberties: Array) -> int:
    """The empty cells beside each group, the two edges first. Returns how many; 0 after a win."""
    for end in range(2):
        edge = board.masks[2 * colour + end]
        group = _group(board, edge, stones)
        if group & board.masks[2 * colour + 1 - end]:
            return 0
        liberties[end] = (edge | _around(board, group)) & empty
        stones ^= group
    count = 2
    while stones:
        group = _group(board, stones & -stones, stones)
        liberties[np.uint64(count)] = _around(board, group) & empty
        stones ^= group
        count += 1
    return count


@kernel
def _bridges(board: Any, stones: int, empty: int, colour: int) -> int:
    """The cells of a chain from edge to edge with two of its own in each gap, or UNJOINED."""
    liberties, carriers = _list(), _list()
    count = _list_liberties(board, stones, empty, colour, liberties)
    if count == 0:
        return 0
    carriers[0], reached, waiting = 0, 1, 1
    while waiting:
        near = np.uint64(trailing_zeros(waiting))
        waiting &= waiting - 1
        for far in range(1, count):
            gap = liberties[near] & liberties[far] & ~carriers[near]
            rest = gap & (gap - 1)
            if rest and not reached >> far & 1:
                carriers[far] = carriers[near] | gap & -gap | rest & -rest
                if far == 1:
                    return carriers[far]
                reached |= 1 << far
                waiting |= 1 << far
    return UNJOINED


@contract.judge.register(HexTables)
@inline
def judge(sketch: HexTables, state: Array, history: Array, need: int) -> tuple[int, int]:
    zone = _bridges(board_of(sketch.memory), state[OTHER], state[EMPTY], 1 - state[COLOUR])
    return (OPEN if zone == UNJOINED else NO), zone


@contract.advance.register(HexTables)
@inline
def advance(sketch: HexTables, state: Array, move: int, child: Array) -> bool:
    child[OWN], child[OTHER] = state[OTHER], state[OWN] | 1 << move
    child[EMPTY], child[COLOUR] = state[EMPTY] ^ 1 << move, 1 - state[COLOUR]
    return True


@inline
def _beside_two(board: Any, reached: int, liberties: Array, count: int) -> int:
    """The cells with two neighbours in `reached`, where a group's liberties are all neighbours."""
    once = twice = 0
    for step in (1, board.steps[1], board.steps[3]):
        up, down = reached << step, reached >> step
        twice |= once & (up | down) | up & down
        once |= up | down
    for i in range(2, count):
        touching = liberties[i] & reached
        if touching & (touching - 1):
            twice |= liberties[i]
        elif touching:
            twice |= once & liberties[i] & ~_around(board, touching)
    return twice


@kernel
def _add_distances(board: Any, stones: int, empty: int, colour: int, distances: Array) -> None:
    """Add each cell's distance to both edges, when the best neighbour is always taken away."""
    liberties = _list()
    count = _list_liberties(board, stones, empty, colour, liberties)
    for end in range(2):
        reached, fresh, distance = 0, liberties[end], 0
        while fresh:
            reached |= fresh
            while fresh:
                distances[np.uint64(trailing_zeros(fresh))] += distance - FAR
                fresh &= fresh - 1
            fresh = _beside_two(board, reached, liberties, count) & empty & ~reached
            distance += 1


@contract.list_moves.register(HexTables)
@kernel
def list_moves(sketch: HexTables, state: Array, history: Array, moves: Array, orders: Array) -> int:
    board, own, other = board_of(sketch.memory), _list(), _list()
    for cell in range(BITS):
        own[cell] = other[cell] = 0
    _add_distances(board, state[OWN], state[EMPTY], state[COLOUR], own)
    _add_distances(board, state[OTHER], state[EMPTY], 1 - state[COLOUR], other)
    count = list_cells(board, state[EMPTY], moves, orders)
    least_own = least_other = 0
    for cell in range(BITS):
        least_own, least_other = min(least_own, own[cell]), min(least_other, other[cell])
    for i in range(count):
        at = np.uint64(moves[i])
        orders[i] -= DETOUR * min(own[at] - least_own, MOST_DETOURS)
        orders[i] -= DETOUR * min(other[at] - least_other, MOST_DETOURS)
    return count


@contract.keys.register(HexTables)
@inline
def keys(sketch: HexTables, state: Array, history: Array) -> tuple[np.uint64, np.uint64]:
    return hash_words(state[OWN], state[OTHER], state[COLOUR])
