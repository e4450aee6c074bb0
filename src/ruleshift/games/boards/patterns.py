"""Numbering local patterns so that mirror images share a feature."""

import functools
from collections.abc import Sequence

import numpy as np

from ruleshift.games.boards.board import Board, hexagon, square
from ruleshift.games.boards.kernels import NO_CELL, OFF_BOARD, PATTERN_VALUES
from ruleshift.kernel import Array


def pattern_digits(values: int, length: int) -> Array:
    """uint8[length, values**length]: the digits of every pattern, the lowest first."""
    return np.indices((values,) * length, np.uint8).reshape(length, -1)[::-1]


def pattern_classes(
    digits: Array, orders: Sequence[Sequence[int]], possible: Array | None = None
) -> Array:
    """Number patterns from 0, alike where one of `orders` rearranges one into the other.

    digits: [length, patterns]. orders: every symmetry, as an order of the digits.
    possible: bool[patterns]; the others get class 0. Returns uint16[patterns].
    """
    chosen = slice(None) if possible is None else possible
    kept = digits[:, chosen].astype(np.int64)
    weights = (int(digits.max()) + 1) ** np.arange(len(digits))
    lowest = np.min([weights @ kept[list(order)] for order in orders], axis=0)
    classes = np.zeros(digits.shape[1], np.uint16)
    classes[chosen] = np.unique(lowest, return_inverse=True)[1]
    return classes


def ring_orders(directions: int) -> list[list[int]]:
    """The turns and mirrors of the ring around a square (8 directions) or a hexagon (6)."""
    turns = range(0, directions, 2 if directions == 8 else 1)
    return [
        [(turn + sense * i) % directions for i in range(directions)]
        for turn in turns
        for sense in (1, -1)
    ]


def fits_board(board: Board, digits: Array) -> Array:
    """bool[patterns]: whether some cell of `board` has a ring pattern's OFF_BOARD digits."""
    bits = 1 << np.arange(len(digits))
    return np.isin(bits @ (digits == OFF_BOARD), (board.ring == NO_CELL) @ bits)


@functools.cache
def ring_classes(directions: int) -> Array:
    """uint16[4**directions]: the class of each `ring_pattern`, the same on boards of any size.

    There are `ring_classes(directions).max() + 1` classes: 1,107 for squares.
    """
    digits = pattern_digits(PATTERN_VALUES, directions)
    orders = ring_orders(directions)
    sample = square(3, 3) if directions == 8 else hexagon(3)
    possible = fits_board(sample, digits)
    if directions == 6:
        # A rhombus has sharp corners too, where only two neighbours are on the board.
        sharp = (digits[:4] == OFF_BOARD).all(axis=0) & (digits[4:] != OFF_BOARD).all(axis=0)
        classes = pattern_classes(digits, orders)
        possible |= np.isin(classes, classes[sharp])
    return pattern_classes(digits, orders, possible)
