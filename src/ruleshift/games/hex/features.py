"""What the network sees of Hex. Colour 1 sees the board transposed, so both play downwards.

A point *reaches* an edge if a stone there would touch it, touch a stone that reaches it, or have
two empty neighbours that do one of those. That covers bridges and the second-row edge template.
It is a guess, since two links may need the same empty cell. A *key* cell reaches both edges.
"""

from typing import Any

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.board import Board
from ruleshift.games.boards.padded import LANES, MAX_POINTS
from ruleshift.games.boards.patterns import pattern_digits
from ruleshift.games.features import Block, Features
from ruleshift.games.hex.kernels import (
    CONTENT,
    EDGES,
    RING_MASK,
    RINGS,
    HexTables,
    header_of,
    rules_of,
    word_at,
)
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.memory import stack_array

ROLES = 5
"""An empty cell, for one colour: apart, beside a stone, between two, in a cut bridge, key."""
LINKS = 3
"""A stone and one of its edges: apart, reaches it, touches it."""
CONTENTS = ROLES**2 + 2 * LINKS**2
_TRANSPOSED_RING = [5, 4, 3, 2, 1, 0]
_bytes = stack_array(MAX_POINTS, np.uint8)


def hex_features(board: Board, points: Array, rules: Any) -> tuple[Features, Features]:
    """The layouts for positions and for moves; the tables that index them go to `rules`."""
    cells = np.arange(board.cells)
    if board.width == board.height:
        places = np.array([cells, board.mapped(lambda column, row: (row, column))])
    else:
        places = np.array([cells, cells + board.cells])
    axes = {"colour": places.max() // board.cells + 1, "row": board.height, "column": board.width}
    axes = {name: int(size) for name, size in axes.items()}
    spot = ("colour", "row", "column")
    shared = [("content",), ("colour", "row", "content"), ("colour", "column", "content")]
    cell = Block("hex: cell", axes | {"content": CONTENTS}, shared)
    place = Block("hex: place", axes | {"reach": 16}, [spot, ("reach",)])
    ring = Block("hex: ring", {"ring": RINGS, "key": 4}, [("ring",)])
    positions, moves = Features([cell], board.cells), Features([place, ring], 2)
    rules.place_features[:, points] = positions.offsets[cell.name] + places * CONTENTS
    rules.place_move_features[:, points] = moves.offsets[place.name] + places * 16
    for mover in (0, 1):
        _fill_rings(rules, mover, moves.offsets[ring.name])
        _fill_reaches(rules, mover)
    return positions, moves


def _fill_rings(rules: Any, mover: int, offset: int) -> None:
    digits = pattern_digits(3, 6)
    if mover:
        digits = np.array([0, 2, 1])[digits[_TRANSPOSED_RING]]
    rules.ring_move_features[mover, :RINGS] = offset + 4 * (3 ** np.arange(6) @ digits)
    before, after = np.roll(digits, 1, axis=0), np.roll(digits, -1, axis=0)
    roles = []
    for stone in (1, 2):
        arcs = ((digits == stone) & (before != stone)).sum(axis=0)
        cut = ((digits == 3 - stone) & (before == stone) & (after == stone)).any(axis=0)
        roles.append(np.where(cut, 3, np.minimum(arcs, 2)))
    for keys in range(4):
        own, other = (ROLES - 1 if keys >> side & 1 else roles[side] for side in (0, 1))
        rules.ring_contents[mover, :RINGS, keys] = own * ROLES + other


def _fill_reaches(rules: Any, mover: int) -> None:
    reach = np.arange(16)
    own, other = reach >> 2 * mover & 3, reach >> 2 - 2 * mover & 3
    rules.reach_seen[mover] = own + 4 * other
    rules.keys_seen[mover] = (own == 3) + 2 * (other == 3)
    # Indexed by a word's content and edges, then the reach.
    content, touch, reach = np.indices((4, 16, 16)).reshape(3, -1)
    owner = content == 2
    first, second = ((touch >> bit & 1) + (reach >> bit & 1) for bit in (2 * owner, 2 * owner + 1))
    rules.stone_contents[mover] = ROLES**2 + ((owner != mover) * LINKS + first) * LINKS + second


@inline
def _around(values: Array, point: Any, stride: Any) -> tuple[Any, Any]:
    """The bits that are set in at least one of a point's neighbours, and in at least two."""
    one = np.uint64(1)
    once = twice = np.uint8(0)
    above, below = point - stride, point + stride
    for other in (above, above + one, point - one, point + one, below - one, below):
        twice = np.uint8(twice | once & values[other])
        once = np.uint8(once | values[other])
    return once, twice


@kernel
def _find_reach(rules: Any, state: Array, reach: Array) -> None:
    """Write reach: uint8[points], a bit for each edge."""
    touch, kind, linked, near = _bytes(), _bytes(), _bytes(), _bytes()
    for point in range(rules.points):
        word = np.uint16(word_at(state, point))
        content = np.uint8(word >> CONTENT)
        # The edges that a stone here cares about, or above them those that an empty cell does.
        kind[point] = 0xF0 if content == 0 else 3 if content == 1 else 12 if content == 2 else 0
        touch[point] = word >> EDGES & 15
        linked[point], near[point] = touch[point] & kind[point], 0
    stride, first = rules.stride, rules.stride + np.uint64(1)
    grown = np.uint8(1)
    while grown:
        grown = np.uint8(0)
        for start in range(0, rules.span, LANES):
            for lane in range(LANES):
                at = first + np.uint64(start + lane)
                reach[at] = touch[at] | _around(linked, at, stride)[0]
                near[at] = reach[at] & kind[at] >> 4
        for start in range(0, rules.span, LANES):
            for lane in range(LANES):
                at = first + np.uint64(start + lane)
                reach[at] |= _around(near, at, stride)[1]
                grown = np.uint8(grown | reach[at] & kind[at] & ~linked[at])
                linked[at] |= reach[at] & kind[at]


@hooks.features.register(HexTables)
@kernel
def features(tables: HexTables, state: Array, out: Array) -> None:
    rules, mover = rules_of(tables.memory), as_int(header_of(state).colour)
    reach = _bytes()
    _find_reach(rules, state, reach)
    for cell in range(rules.cells):
        point = rules.point_of[cell]
        word, edges = word_at(state, point), reach[point]
        empty = rules.ring_contents[mover, word & RING_MASK, rules.keys_seen[mover, edges]]
        stone = rules.stone_contents[mover, word >> EDGES << 4 | as_int(edges)]
        out[cell] = rules.place_features[mover, point] + (stone if word >> CONTENT else empty)


@hooks.move_features.register(HexTables)
@kernel
def move_features(tables: HexTables, state: Array, moves: Array, count: int, out: Array) -> None:
    rules, mover = rules_of(tables.memory), as_int(header_of(state).colour)
    reach = _bytes()
    _find_reach(rules, state, reach)
    for i in range(count):
        point = np.uint32(moves[i])
        ring, edges = word_at(state, as_int(point)) & RING_MASK, reach[point]
        out[i, 0] = rules.place_move_features[mover, point] + rules.reach_seen[mover, edges]
        out[i, 1] = rules.ring_move_features[mover, ring] + rules.keys_seen[mover, edges]
