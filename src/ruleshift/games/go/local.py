"""Go as seen by a network that predicts people's moves: closely, and around the latest moves.

People answer the last move, follow up their own, and know larger shapes than 3x3. A view of the
whole board, which a value needs, only helps a policy to learn a few thousand games by heart.

    position: | the 9x9 window around each of the last two moves | how they lie | the phase |
    move:     | the usual features | its offset from each of those two | eight shapes |

The rules and the states are those of `Go`, so a position of one is a position of the other.
"""

import functools
from typing import Any

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.patterns import pattern_classes, pattern_digits
from ruleshift.games.features import NO_FEATURE, Block, Features
from ruleshift.games.go.family import Go
from ruleshift.games.go.groups import (
    CONTENT_MASK,
    MAX_SIDE,
    NO_POINT,
    RIM,
    RULES,
    GoTables,
    header_of,
    liberties,
    rules_of,
    sides,
    word_at,
)
from ruleshift.games.go.move_features import SLOTS, describe_moves
from ruleshift.games.go.sets import size
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.memory import Struct, stack_array
from ruleshift.rules import Rules

REACH = 4
SIDE = 2 * REACH + 1
WINDOW = FAR = SIDE * SIDE
"""Offsets in a window count row by row; FAR is that of any point outside it."""
RECENT = 2
LIBERTIES = 4
CONTENTS = 1 + 2 * LIBERTIES
"""The rim, or a stone by its owner and its liberties."""
PHASES = 16
SHAPES = np.array(
    [
        [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1), (1, 1), (2, 2)],  # a corner of the 5x5
        [(2, -1), (2, 1), (3, -1), (3, 1), (1, 0), (2, 0), (3, 0), (4, 0)],  # straight ahead
    ]
)
"""Rows and columns from a move. Each shape is read in all four directions."""
MIRRORS = [1, 0, 3, 2, 5, 4, 6, 7], [1, 0, 3, 2, 4, 5, 6, 7]
"""The order of each shape's points in its mirror image."""
TURNS, SHAPE_POINTS = 4, 8
READINGS = len(SHAPES) * TURNS
# Shapes are read from a copy of the board whose rim is REACH wide, so that none needs a test.
STRIDE = 32
CORNER = REACH * STRIDE + REACH
GRID = MAX_SIDE * STRIDE + 2 * CORNER

VIEW = Struct(
    [
        ("rules", np.uint8, (RULES.dtype.itemsize,)),
        *((f"{name}_features", np.int64) for name in ("window", "gap", "phase", "offset")),
        ("shape_features", np.uint16, (len(SHAPES), 4**SHAPE_POINTS)),
        ("steps", np.uint64, (READINGS, SHAPE_POINTS)),  # where CORNER's shapes lie in the grid
    ]
)
view_of = VIEW.view
_grid_memory = stack_array(GRID, np.uint16)
_pattern_memory = stack_array(MAX_SIDE * STRIDE, np.uint16)


class LocalTables(GoTables):
    """Takes over every hook of Go but the two below. Its memory is a VIEW."""


class LocalGo(Go):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        usual, self.tables = self.tables.memory, LocalTables(VIEW.allocate())
        view = view_of(self.tables.memory)
        view.rules[:] = usual
        blocks = [
            Block("go: window", {"move": RECENT, "offset": WINDOW, "content": CONTENTS}),
            Block("go: gap", {"offset": WINDOW + 1}),
            Block("go: phase", {"phase": PHASES}),
        ]
        self.features = Features(blocks, RECENT * WINDOW + 2)
        view.window_features, view.gap_features, view.phase_features = (
            self.features.offsets.values()
        )
        classes = [_shape_classes(index) for index in range(len(SHAPES))]
        blocks = [Block("go: offset", {"move": RECENT, "offset": WINDOW + 1})]
        blocks += [
            Block(f"go: shape {i}", {"shape": 1 + int(c.max())}) for i, c in enumerate(classes)
        ]
        self.move_features = Features(
            [*self.move_features.blocks, *blocks], SLOTS + RECENT + READINGS
        )
        view.offset_features, *firsts = (self.move_features.offsets[b.name] for b in blocks)
        view.shape_features[:] = [first + each for first, each in zip(firsts, classes)]
        turns = [np.linalg.matrix_power([[0, 1], [-1, 0]], turn) for turn in range(TURNS)]
        view.steps[:] = [CORNER + shape @ turn @ (STRIDE, 1) for shape in SHAPES for turn in turns]


@functools.cache
def _shape_classes(index: int) -> Array:
    """uint16[4**SHAPE_POINTS]: a number for each pattern that a board allows, and its mirror."""
    shape, digits = SHAPES[index], pattern_digits(4, SHAPE_POINTS)
    bits = 1 << np.arange(SHAPE_POINTS)
    rims = [
        ((shape < (-above, -left)) | (shape > (below, right))).any(axis=1) @ bits
        for above, left, below, right in np.ndindex(*[REACH + 1] * 4)
    ]
    possible = np.isin(bits @ (digits == RIM), rims)
    return pattern_classes(digits, [range(SHAPE_POINTS), MIRRORS[index]], possible)


@inline
def _recent(state: Array) -> tuple[int, int]:
    return as_int(header_of(state).last), as_int(header_of(state).before_last)


@inline
def _offset(rules: Any, point: int, centre: int) -> int:
    down = as_int(rules.row_at[point]) - as_int(rules.row_at[centre]) + REACH
    across = as_int(rules.column_at[point]) - as_int(rules.column_at[centre]) + REACH
    inside = (down >= 0) & (down < SIDE) & (across >= 0) & (across < SIDE)
    return down * SIDE + across if inside & (point != NO_POINT) & (centre != NO_POINT) else FAR


@inline
def _describe_window(rules: Any, state: Array, centre: int, first: int, out: Array) -> None:
    own = 1 + as_int(header_of(state).colour)
    for offset in range(WINDOW):
        row = as_int(rules.row_at[centre]) + offset // SIDE - REACH
        column = as_int(rules.column_at[centre]) + offset % SIDE - REACH
        word, content = RIM, 0
        if 0 <= row < rules.height and 0 <= column < rules.width:
            word = word_at(state, as_int(rules.point_of[row * rules.width + column]))
            content = (word & CONTENT_MASK != own) * LIBERTIES + min(liberties(word), LIBERTIES)
        seen = (word != 0) & (centre != NO_POINT)
        out[offset] = first + offset * CONTENTS + content if seen else NO_FEATURE


@hooks.features.register(LocalTables)
@kernel
def features(tables: LocalTables, state: Array, out: Array) -> None:
    rules, view, recent = rules_of(tables.memory), view_of(tables.memory), _recent(state)
    for age in range(RECENT):
        first = view.window_features + age * WINDOW * CONTENTS
        _describe_window(rules, state, recent[age], first, out[age * WINDOW :])
    stones = rules.cells - size(sides(rules, state)[2])
    out[RECENT * WINDOW] = view.gap_features + _offset(rules, recent[1], recent[0])
    out[RECENT * WINDOW + 1] = view.phase_features + PHASES * stones // (rules.cells + 1)


@inline
def _fill_grid(rules: Any, state: Array, grid: Array) -> None:
    """0 for an empty point, 1 for the mover's stone, 2 for the other's, or RIM."""
    swap = 3 * as_int(header_of(state).colour)
    for at in range(GRID):
        grid[at] = RIM
    for row in range(rules.height):
        first = (row + 1) * as_int(rules.stride) + 1
        for column in range(rules.width):
            content = word_at(state, first + column) & CONTENT_MASK
            grid[np.uint64(CORNER + row * STRIDE + column)] = content ^ swap if content else 0


@hooks.move_features.register(LocalTables)
@kernel
def move_features(tables: LocalTables, state: Array, moves: Array, count: int, out: Array) -> None:
    rules, view, recent = rules_of(tables.memory), view_of(tables.memory), _recent(state)
    describe_moves(tables, state, moves, count, out)
    for age in range(RECENT):
        first = view.offset_features + age * (WINDOW + 1)
        for i in range(count):
            out[i, SLOTS + age] = first + _offset(rules, as_int(moves[i]), recent[age])
    grid, patterns = _grid_memory(), _pattern_memory()
    _fill_grid(rules, state, grid)
    for reading in range(READINGS):
        steps, shapes = view.steps[reading], view.shape_features[reading // TURNS]
        for at in range(rules.height * STRIDE):
            pattern = np.uint16(0)
            for digit in range(SHAPE_POINTS):
                pattern |= np.uint16(grid[np.uint64(at) + steps[digit]] << 2 * digit)
            patterns[np.uint64(at)] = pattern
        for i in range(count):
            point = np.uint32(moves[i])
            at = as_int(rules.row_at[point]) * STRIDE + as_int(rules.column_at[point])
            feature = shapes[patterns[np.uint64(at)]]
            out[i, SLOTS + RECENT + reading] = NO_FEATURE if point == NO_POINT else feature
