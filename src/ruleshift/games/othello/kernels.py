"""The rules of Othello.

    state: int64[ colour | result | whether the mover must pass | discs by row | moves by row ]

A row has one bit a column: the mover's in its low half and the opponent's in its high half. So one
sweep down the rows and one up find both sides' moves, at any size. A move is a cell, and `cells`
is the pass.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.kernels import BOARD_FIELDS, NO_CELL
from ruleshift.games.hooks import ONGOING
from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.bits import count_ones, trailing_zeros
from ruleshift.kernel.dice import scramble
from ruleshift.kernel.memory import Struct

COLOUR, RESULT, MUST_PASS, ROWS = range(4)
HALF = 32
LOW_HALF = (1 << HALF) - 1
PAIR = 1 | 1 << HALF
PATTERN_CELLS = 8

RULES = Struct(
    [
        *BOARD_FIELDS,
        # The rest is explained in `features`.
        ("pattern_cells", np.uint16, (2, 4, PATTERN_CELLS)),
        ("pattern_features", np.int32, (2, 3**PATTERN_CELLS)),
        ("ring_move_features", np.int32, (4**8,)),
        ("cell_features", np.int64),
        ("mobility_features", np.int64),
        ("count_features", np.int64),
        ("place_move_features", np.int64),
        ("flip_move_features", np.int64),
    ]
)
rules_of = RULES.view


class OthelloTables(NamedTuple):
    memory: Array


@inline
def exchanged(row: int) -> int:
    """A row from the other side."""
    return row >> HALF | (row & LOW_HALF) << HALF


@inline
def discs(state: Array, row: int) -> int:
    return state[np.uint64(ROWS + row)]


@inline
def moves_in(rules: Any, state: Array, row: int) -> int:
    return state[np.uint64(ROWS + rules.height + row)]


@inline
def empty_in(rules: Any, state: Array, row: int) -> int:
    return ((1 << rules.width) - 1) * PAIR & ~(discs(state, row) | exchanged(discs(state, row)))


@inline
def disc_counts(rules: Any, state: Array) -> tuple[int, int]:
    """The mover's and the opponent's."""
    own = other = 0
    for row in range(rules.height):
        own += count_ones(discs(state, row) & LOW_HALF)
        other += count_ones(discs(state, row) >> HALF)
    return own, other


@inline
def _past_runs_along(own: int) -> int:
    """The cells of a row that end a run of the other side's discs which starts beside `own`."""
    other = exchanged(own)
    run, bridge = own >> 1 & other, other
    for distance in (1, 2, 4, 8, 16):
        run |= run >> distance & bridge
        bridge &= bridge >> distance
    return run >> 1 | (own << 1 & other) + other


@inline
def _sweep(rules: Any, state: Array, first: int, step: int) -> None:
    """Add the moves that end a run coming from the rows before, straight or on a diagonal."""
    straight = left = right = own = 0
    for i in range(rules.height):
        row = first + i * step
        state[np.uint64(ROWS + rules.height + row)] |= straight | left >> 1 | right << 1
        other = exchanged(discs(state, row))
        straight = (straight | own) & other
        left, right = (left | own) >> 1 & other, (right | own) << 1 & other
        own = discs(state, row)


@kernel
def _find_moves(rules: Any, state: Array) -> None:
    """Bring all that follows from the discs and the colour up to date."""
    height = rules.height
    for row in range(height):
        state[np.uint64(ROWS + height + row)] = _past_runs_along(discs(state, row))
    _sweep(rules, state, 0, 1)
    _sweep(rules, state, height - 1, -1)
    anywhere = 0
    for row in range(height):
        state[np.uint64(ROWS + height + row)] &= empty_in(rules, state, row)
        anywhere |= moves_in(rules, state, row)
    state[MUST_PASS], state[RESULT] = anywhere & LOW_HALF == 0, ONGOING
    if not anywhere:
        own, other = disc_counts(rules, state)
        state[RESULT] = (as_int(own > other) - as_int(own < other)) * (1 - 2 * state[COLOUR])


@inline
def disc_at(rules: Any, state: Array, cell: int) -> int:
    """0 if the cell is empty, 1 for the mover's disc, 2 for the opponent's."""
    at = np.uint64(cell)
    pair = discs(state, rules.row[at]) >> rules.column[at] & PAIR
    return (pair | pair >> HALF - 1) & 3


@inline
def flips_towards(rules: Any, state: Array, cell: int, direction: int) -> int:
    """How many discs a move at `cell` turns over in one direction."""
    count, other = 0, as_int(rules.ring[np.uint64(cell), direction])
    while other != NO_CELL:
        disc = disc_at(rules, state, other)
        if disc != 2:
            return count * disc
        count, other = count + 1, as_int(rules.ring[np.uint64(other), direction])
    return 0


@inline
def _toggle(rules: Any, state: Array, cell: int, bits: int) -> None:
    at = np.uint64(cell)
    state[np.uint64(ROWS + rules.row[at])] ^= bits << as_int(rules.column[at])


@entry
def set_up(tables: OthelloTables, contents: Array, colour: int, state: Array) -> None:
    """Fill a zeroed state."""
    rules = rules_of(tables.memory)
    state[COLOUR] = colour
    for cell in range(rules.cells):
        if contents[cell]:
            _toggle(rules, state, cell, 1 if contents[cell] == colour + 1 else 1 << HALF)
    _find_moves(rules, state)


@hooks.legal_moves.register(OthelloTables)
@inline
def legal_moves(tables: OthelloTables, state: Array, history: Array, moves: Array) -> int:
    rules = rules_of(tables.memory)
    if state[MUST_PASS]:
        moves[0] = rules.cells
        return as_int(state[RESULT] == ONGOING)
    count = 0
    for row in range(rules.height):
        left = moves_in(rules, state, row) & LOW_HALF
        while left:
            moves[np.uint64(count)] = row * rules.width + trailing_zeros(left)
            count += 1
            left &= left - 1
    return count


@hooks.play.register(OthelloTables)
@kernel
def play(tables: OthelloTables, state: Array, move: int) -> None:
    rules = rules_of(tables.memory)
    if move != rules.cells:
        for direction in range(8):
            cell = as_int(move)
            for _ in range(flips_towards(rules, state, move, direction)):
                cell = as_int(rules.ring[np.uint64(cell), direction])
                _toggle(rules, state, cell, PAIR)
        _toggle(rules, state, move, 1)
    for row in range(rules.height):
        state[ROWS + row] = exchanged(discs(state, row))
    state[COLOUR] ^= 1
    _find_moves(rules, state)


@hooks.result.register(OthelloTables)
@inline
def result(tables: OthelloTables, state: Array, history: Array, move_count: int) -> int:
    return state[RESULT]


@hooks.colour.register(OthelloTables)
@inline
def colour(tables: OthelloTables, state: Array) -> int:
    return state[COLOUR]


@hooks.position_hash.register(OthelloTables)
@inline
def position_hash(tables: OthelloTables, state: Array) -> np.uint64:
    key = np.uint64(state[COLOUR] + 1)
    for row in range(rules_of(tables.memory).height):
        key = scramble(key) ^ np.uint64(discs(state, row))
    return scramble(key)


@hooks.reflect.register(OthelloTables)
@kernel
def reflect(tables: OthelloTables, state: Array, symmetry: int, out: Array) -> bool:
    rules = rules_of(tables.memory)
    out[COLOUR] = state[COLOUR]
    for row in range(rules.height):
        out[ROWS + row] = 0
    for cell in range(rules.cells):
        pair = discs(state, rules.row[cell]) >> rules.column[cell] & PAIR
        _toggle(rules, out, rules.images[symmetry, cell], pair)
    _find_moves(rules, out)
    return True


@hooks.reflect_move.register(OthelloTables)
@inline
def reflect_move(tables: OthelloTables, move: int, symmetry: int) -> int:
    rules = rules_of(tables.memory)
    return move if move == rules.cells else as_int(rules.images[symmetry, move])
