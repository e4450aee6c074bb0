"""What the network sees of Othello.

A position: each disc and whether it is on the frontier, who may play each empty cell, the pattern
of each edge and corner, mobility, and the count by phase. A move: its place, the cells around it,
and what it turns over.
"""

from typing import Any

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.board import Board
from ruleshift.games.boards.kernels import MAX_CELLS, MAX_SIDE, NO_CELL, OTHER, ring_pattern
from ruleshift.games.boards.patterns import pattern_classes, pattern_digits, ring_classes
from ruleshift.games.features import NO_FEATURE, Block, Features
from ruleshift.games.othello.kernels import (
    HALF,
    LOW_HALF,
    PATTERN_CELLS,
    OthelloTables,
    disc_counts,
    discs,
    empty_in,
    moves_in,
    rules_of,
)
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.bits import count_ones
from ruleshift.kernel.memory import stack_array

CONTENTS = 8
"""Empty, and playable by nobody, the mover, the opponent or both; then each side's discs, inside
or on the frontier."""
PHASES, MOBILITIES, LEADS = 8, 16, 17
FLIPS, DIRECTIONS = 7, 4
_CORNER = [(0, 0), (1, 1), (1, 0), (2, 0), (2, 1), (0, 1), (0, 2), (1, 2)]
_CORNER_MIRRORED = [0, 1, 5, 6, 7, 2, 3, 4]
_cell_bytes = stack_array(MAX_CELLS + MAX_SIDE, np.uint8)


def othello_features(board: Board, rules: Any) -> tuple[Features, Features]:
    """The layouts for positions and for moves; the tables that index them go to `rules`."""
    digits, same = pattern_digits(3, PATTERN_CELLS), list(range(PATTERN_CELLS))
    edges = pattern_classes(digits, [same, same[::-1]]).astype(np.int32)
    corners = pattern_classes(digits, [same, _CORNER_MIRRORED]).astype(np.int32)
    rings = ring_classes(8).astype(np.int32)
    place, spot = {"row": board.height, "column": board.width}, ("row", "column")
    count = {"phase": PHASES, "parity": 2, "lead": LEADS}
    flip = {"frontier": FLIPS, "inside": FLIPS, "directions": DIRECTIONS, "contested": 2}
    blocks = [
        Block("othello: cell", place | {"content": CONTENTS}, [("content",)]),
        Block("othello: edge", {"pattern": int(edges.max()) + 1}),
        Block("othello: corner", {"pattern": int(corners.max()) + 1}),
        Block(
            "othello: mobility", {"own": MOBILITIES, "other": MOBILITIES}, [("own",), ("other",)]
        ),
        Block("othello: count", count, [("phase", "parity"), ("phase", "lead")]),
    ]
    move_blocks = [
        Block("othello: place", place | {"phase": PHASES}, [spot]),
        Block("othello: ring", {"pattern": int(rings.max()) + 1}),
        Block("othello: flips", flip, [(axis,) for axis in flip]),
    ]
    positions, moves = Features(blocks, board.cells + 10), Features(move_blocks, 3)
    rules.cell_features, edge, corner, rules.mobility_features, rules.count_features = (
        positions.offsets.values()
    )
    rules.place_move_features, ring, rules.flip_move_features = moves.offsets.values()
    rules.pattern_features[:] = edge + edges, corner + corners
    rules.ring_move_features[:] = ring + rings
    rules.pattern_cells[:] = _pattern_cells(board)
    return positions, moves


def _pattern_cells(board: Board) -> Array:
    """[2, 4, PATTERN_CELLS]: the four cells nearest each end of each edge; each corner's cells."""
    grid = np.arange(board.cells).reshape(board.height, board.width)
    turns = [np.rot90(grid, turn) for turn in range(4)]
    edges = [[*turned[0, :4], *turned[0, -4:]] for turned in turns]
    return np.array([edges, [[turned[point] for point in _CORNER] for turned in turns]])


@inline
def _frontier(rules: Any, state: Array, row: int) -> int:
    """The cells of a row that are beside an empty one."""
    empty = empty_in(rules, state, max(row - 1, 0)) | empty_in(rules, state, row)
    empty |= empty_in(rules, state, min(row + 1, rules.height - 1))
    return empty | empty << 1 | empty >> 1


@inline
def _bits_to_bytes(bits: int) -> int:
    """Bit i of the low eight becomes byte i."""
    # Copies 7 bits apart put bit i at 8 * i. Bit 7 goes alone, since its copies would overlap.
    return (bits & 0x7F) * 0x2040810204081 & 0x0101010101010101 | (bits & 0x80) << 49


@kernel
def _find_contents(rules: Any, state: Array, contents: Array) -> None:
    """Write each cell's place among the CONTENTS, eight cells at a time."""
    for row in range(rules.height):
        held, playable = discs(state, row), moves_in(rules, state, row)
        taken = held | held >> HALF
        low = playable & LOW_HALF | taken & _frontier(rules, state, row)
        middle = (playable | held) >> HALF
        for start in range(0, rules.width, 8):
            eight = _bits_to_bytes(low >> start) | _bits_to_bytes(middle >> start) << 1
            eight |= _bits_to_bytes(taken >> start) << 2
            first = np.uint64(row * rules.width + start)
            for i in range(8):
                contents[first + np.uint64(i)] = eight >> 8 * i


@inline
def _disc(content: Any) -> int:
    """0 for an empty cell, 1 for the mover's disc, 2 for the opponent's."""
    return max((as_int(content) >> 1) - 1, 0)


@inline
def _phase(rules: Any, filled: int) -> int:
    return filled * PHASES // (rules.cells + 1)


@hooks.features.register(OthelloTables)
@kernel
def features(tables: OthelloTables, state: Array, out: Array) -> None:
    rules, contents = rules_of(tables.memory), _cell_bytes()
    _find_contents(rules, state, contents)
    cells, first = rules.cells, rules.cell_features
    for cell in range(cells):
        out[cell] = first + cell * CONTENTS + contents[cell]
    for kind in range(2):
        for turn in range(4):
            pattern = 0
            for i in range(PATTERN_CELLS - 1, -1, -1):
                pattern = pattern * 3 + _disc(contents[rules.pattern_cells[kind, turn, i]])
            out[cells + 4 * kind + turn] = rules.pattern_features[kind, np.uint64(pattern)]
    own_moves = other_moves = 0
    for row in range(rules.height):
        own_moves += count_ones(moves_in(rules, state, row) & LOW_HALF)
        other_moves += count_ones(moves_in(rules, state, row) >> HALF)
    mobility = min(own_moves, MOBILITIES - 1) * MOBILITIES + min(other_moves, MOBILITIES - 1)
    out[cells + 8] = rules.mobility_features + mobility
    own, other = disc_counts(rules, state)
    lead = min(max((own - other + LEADS) // 2, 0), LEADS - 1)
    stage = _phase(rules, own + other) * 2 + (own + other) % 2
    out[cells + 9] = rules.count_features + stage * LEADS + lead


@inline
def _flips(rules: Any, contents: Array, cell: Any) -> int:
    """A move's place in the block of flips."""
    on_frontier = inside = directions = 0
    for direction in range(8):
        run = exposed = 0
        other = rules.ring[cell, direction]
        while other != NO_CELL and _disc(contents[np.uint16(other)]) == OTHER:
            run, exposed = run + 1, exposed + (contents[np.uint16(other)] & 1)
            other = rules.ring[np.uint16(other), direction]
        if run and other != NO_CELL and _disc(contents[np.uint16(other)]):
            on_frontier, inside = on_frontier + exposed, inside + run - exposed
            directions += 1
    flips = min(on_frontier, FLIPS - 1) * FLIPS + min(inside, FLIPS - 1)
    return (flips * DIRECTIONS + min(directions, DIRECTIONS) - 1) * 2 + (contents[cell] >> 1)


@hooks.move_features.register(OthelloTables)
@kernel
def move_features(
    tables: OthelloTables, state: Array, moves: Array, count: int, out: Array
) -> None:
    rules, contents, held = rules_of(tables.memory), _cell_bytes(), _cell_bytes()
    _find_contents(rules, state, contents)
    for cell in range(rules.cells):
        held[cell] = _disc(contents[cell])
    own, other = disc_counts(rules, state)
    phase = _phase(rules, own + other)
    for i in range(count):
        move = np.uint32(moves[i])
        if move == rules.cells:
            out[i, 0] = out[i, 1] = out[i, 2] = NO_FEATURE
            continue
        out[i, 0] = rules.place_move_features + move * PHASES + phase
        out[i, 1] = rules.ring_move_features[ring_pattern(rules, held, as_int(move), 1)]
        out[i, 2] = rules.flip_move_features + _flips(rules, contents, move)
