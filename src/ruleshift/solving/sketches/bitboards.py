"""Boards that fit in one signed word. A move is the number of a cell's bit.

     .  .  .      bit = column * (height + 1) + rows above the bottom
     1  4  7      The spare bit on top of each column keeps lines from wrapping.
     0  3  6

A state is int64[WORDS]: the mover's stones, the other side's, the empty cells, and then whatever
each sketch keeps. Cells in none of the three are walls.
"""

from typing import Any

import numpy as np

from ruleshift.games.boards.stones import StoneFamily
from ruleshift.games.game import Position
from ruleshift.kernel import Array, inline, kernel
from ruleshift.kernel.bits import count_ones, trailing_zeros
from ruleshift.kernel.dice import scramble
from ruleshift.kernel.memory import Struct, stack_array
from ruleshift.solving.sketches.contract import Sketch

OWN, OTHER, EMPTY = range(3)
WORDS = 8
BITS = 63
SYMMETRIES = 8

BOARD = Struct(
    [
        ("cells", np.int64),
        ("height", np.int64),
        ("line", np.int64),
        ("steps", np.int64, (4,)),  # up, right, and the two diagonals to the right
        ("symmetric_until", np.int64),  # the most filled cells at which mirror images are merged
        ("images", np.int64, (BITS, SYMMETRIES)),  # the bit of a cell's image
        ("orders", np.int64, (BITS,)),
        ("masks", np.int64, (4,)),  # for each sketch to define
    ]
)
board_of = BOARD.view
_images = stack_array(3 * SYMMETRIES, np.int64)


class Bitboards(Sketch):
    """A subclass names its NamedTuple in `kind`, and fills in the rest of `self.board`."""

    kind: Any
    hopeful_cells: int
    """The most empty cells at which a proof has a chance."""

    def __init__(self, family: StoneFamily, symmetries: Array) -> None:
        """symmetries: [count, cells], each cell's image under those that keep the rules."""
        self.family, height = family, family.height
        columns, rows = np.array(family.board.points).T
        self.levels = height - 1 - rows
        self.places = columns * (height + 1) + self.levels
        self.bits = np.int64(1) << self.places
        self._codes = dict(zip(self.places.tolist(), family.codes))
        self.max_moves = family.board.cells
        self.tables = self.kind(BOARD.allocate())
        board = self.board = board_of(self.tables.memory)
        board.cells, board.height = self.bits.sum(), height
        board.steps = [1, height + 1, height, height + 2]
        board.images[self.places] = self.bits[np.resize(symmetries, (SYMMETRIES, len(rows))).T]

    @staticmethod
    def fits(family: Any) -> bool:
        return family.width * (family.height + 1) <= BITS

    def state(self, position: Position) -> Array:
        contents, colour = self.family.contents(position.state), self.family.colour(position.state)
        state = np.zeros(WORDS, np.int64)
        for word, content in ((OWN, 1 + colour), (OTHER, 2 - colour), (EMPTY, 0)):
            state[word] = self.bits[contents == content].sum()
        return state

    def code(self, move: int) -> int:
        return self._codes[move]

    def is_hopeful(self, position: Position) -> bool:
        return count_ones(self.state(position)[EMPTY]) <= self.hopeful_cells


@inline
def list_cells(board: Any, cells: int, moves: Array, orders: Array) -> int:
    count = 0
    while cells:
        cell = trailing_zeros(cells)
        moves[np.uint64(count)], orders[np.uint64(count)] = cell, board.orders[np.uint64(cell)]
        count += 1
        cells &= cells - 1
    return count


@kernel
def _least_image(board: Any, state: Array) -> tuple[int, int, int]:
    """The stones and the filled cells of the first of a position's mirror images."""
    images = _images()
    for word, cells in enumerate((state[OWN], state[OTHER], board.cells ^ state[EMPTY])):
        for i in range(SYMMETRIES):
            images[word * SYMMETRIES + i] = 0
        while cells:
            for i in range(SYMMETRIES):
                images[word * SYMMETRIES + i] |= board.images[np.uint64(trailing_zeros(cells)), i]
            cells &= cells - 1
    least = images[0], images[SYMMETRIES], images[2 * SYMMETRIES]
    for i in range(1, SYMMETRIES):
        image = images[i], images[SYMMETRIES + i], images[2 * SYMMETRIES + i]
        if image < least:
            least = image
    return least


@inline
def board_keys(board: Any, state: Array) -> tuple[np.uint64, np.uint64]:
    own, other, filled = state[OWN], state[OTHER], board.cells ^ state[EMPTY]
    if count_ones(filled) <= board.symmetric_until:
        own, other, filled = _least_image(board, state)
    return hash_words(own, other, filled)


@inline
def hash_words(first: int, second: int, third: int) -> tuple[np.uint64, np.uint64]:
    """Two hashes, both of which are equal for other words only by a chance of 2**-128."""
    a, b, c = np.uint64(first), np.uint64(second), np.uint64(third)
    place = scramble(scramble(scramble(~a) + b) + c)
    return place, scramble(scramble(scramble(~c) + a) + b)
