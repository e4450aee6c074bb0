"""The rules of line games.

A window is `line` cells in a row. It is open for a colour while the other has no stone in it.
Each cell keeps count of the open windows through it, so a move only visits its own windows.

    state: uint32[ header | a word for each cell | with gravity, each column's next cell ]

A cell's word has colour 0 in its low half and colour 1 in its high half:

    bit 0      a stone
    bit 1      a stone here would win (once true, true until the cell is filled)
    bits 2-7   open windows that lack two stones: a stone here would threaten to win
    bits 8-13  open windows that lack three

and PLAYABLE in bit 15. A move is a cell, or with gravity a column.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.kernels import (
    BOARD_FIELDS,
    MAX_CELLS,
    MAX_SIDE,
    NO_CELL,
    cell_key,
    reflect_cells,
)
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.dice import random_below
from ruleshift.kernel.memory import Struct

HALF = 16
STONE, WINS, PLAYABLE = 1, 2, 1 << 15
LACKS_TWO, LACKS_THREE, COUNT_MASK = 2, 8, 63
BOTH_STONES = STONE | STONE << HALF
BOTH_WINS = WINS | WINS << HALF
MAX_WINDOWS = 4 * (MAX_SIDE // 2)
"""Through one cell; it fits in COUNT_MASK."""
WIN_URGENCY, BLOCK_URGENCY, FORK_URGENCY = 1000, 900, 500

HEADER = Struct(
    [("hash", np.uint64), ("empty", np.int32), ("colour", np.int16), ("result", np.int16)]
)
header_of = HEADER.view
HEADER_WORDS = HEADER.dtype.itemsize // 4
TURN_KEY = np.uint64(0x6A09E667F3BCC909)

RULES = Struct(
    [
        *BOARD_FIELDS,
        ("line", np.int64),
        ("gravity", np.bool_),
        ("window_count", np.uint8, (MAX_CELLS,)),
        ("windows", np.uint16, (MAX_CELLS, MAX_WINDOWS, 2)),  # first cell, step
        # What a window adds to the words of its cells, by its stones of colour 0 and of colour 1.
        ("worth", np.int64, (MAX_SIDE + 1, MAX_SIDE + 1)),
        ("place_features", np.int32, (2, MAX_CELLS)),  # [colour to move, cell]: the first index
        ("place_move_features", np.int32, (2, MAX_CELLS)),
        ("shape_move_features", np.int64),
    ]
)
rules_of = RULES.view


class LineTables(NamedTuple):
    memory: Array


@inline
def target(rules: Any, state: Array, move: int) -> int:
    """The cell that a move fills."""
    if rules.gravity:
        return as_int(state[np.uint64(HEADER_WORDS + rules.cells + move)])
    return as_int(move)


@inline
def word_at(state: Array, cell: int) -> int:
    return as_int(state[np.uint64(HEADER_WORDS + cell)])


@inline
def seen_by(word: int, colour: int) -> int:
    """A cell's word with `colour` in the low half."""
    return (word >> HALF | word << HALF) & 0xFFFFFFFF if colour else word


@inline
def _put_stone(rules: Any, state: Array, cell: int, colour: int) -> None:
    wins = word_at(state, cell) & WINS << HALF * colour
    for i in range(rules.window_count[cell]):
        first = np.uint64(rules.windows[cell, i, 0] + HEADER_WORDS)
        step = np.uint64(rules.windows[cell, i, 1])
        stones = 0
        for j in range(rules.line):
            stones += as_int(state[first + np.uint64(j) * step]) & BOTH_STONES
        x, o = stones & 0xFFFF, stones >> HALF
        after = rules.worth[np.uint64(x + 1 - colour), np.uint64(o + colour)]
        change = (after & ~BOTH_WINS) - (rules.worth[np.uint64(x), np.uint64(o)] & ~BOTH_WINS)
        for j in range(rules.line):
            index = first + np.uint64(j) * step
            state[index] = (as_int(state[index]) + change) | (after & BOTH_WINS)
    word = word_at(state, cell)
    state[np.uint64(HEADER_WORDS + cell)] = word & ~PLAYABLE | STONE << HALF * colour
    header = header_of(state)
    header.hash ^= cell_key(cell, colour)
    header.empty -= 1
    if wins:
        header.result = 1 - 2 * colour
    elif header.empty == 0 and header.result == ONGOING:
        header.result = 0


@inline
def _open_cell(rules: Any, state: Array, column: int, cell: int) -> None:
    """Make `cell` the next one of its column; it is above the board when the column is full."""
    state[HEADER_WORDS + rules.cells + column] = cell if cell >= 0 else rules.cells
    if cell >= 0:
        state[HEADER_WORDS + cell] |= PLAYABLE


@kernel
def _find_playable(rules: Any, state: Array) -> None:
    if rules.gravity:
        for column in range(rules.width):
            cell = rules.cells - rules.width + column
            while cell >= 0 and word_at(state, cell) & BOTH_STONES:
                cell -= rules.width
            _open_cell(rules, state, column, cell)
    else:
        for cell in range(rules.cells):
            if not word_at(state, cell) & BOTH_STONES:
                state[HEADER_WORDS + cell] |= PLAYABLE


@entry
def set_up(tables: LineTables, contents: Array, colour: int, state: Array) -> int:
    """Fill a zeroed state. Returns a bit for each colour that has a line."""
    rules, header = rules_of(tables.memory), header_of(state)
    header.empty, header.colour, header.result = rules.cells, colour, ONGOING
    header.hash = TURN_KEY * np.uint64(colour)
    blank = rules.worth[0, 0]
    for cell in range(rules.cells):
        windows = as_int(rules.window_count[cell])
        state[HEADER_WORDS + cell] = (blank & ~BOTH_WINS) * windows | blank & BOTH_WINS
    winners = 0
    for cell in range(rules.cells):
        owner = as_int(contents[cell]) - 1
        if owner >= 0:
            winners |= (word_at(state, cell) >> HALF * owner & WINS) // WINS << owner
            _put_stone(rules, state, cell, owner)
    _find_playable(rules, state)
    return winners


@hooks.legal_moves.register(LineTables)
@inline
def legal_moves(tables: LineTables, state: Array, history: Array, moves: Array) -> int:
    rules = rules_of(tables.memory)
    count = 0
    if header_of(state).result == ONGOING:
        # With gravity these are the cells of the top row, whose numbers are the columns'.
        for cell in range(rules.width if rules.gravity else rules.cells):
            moves[np.uint64(count)] = cell
            count += word_at(state, cell) & BOTH_STONES == 0
    return count


@hooks.play.register(LineTables)
@kernel
def play(tables: LineTables, state: Array, move: int) -> None:
    rules, header = rules_of(tables.memory), header_of(state)
    cell = target(rules, state, move)
    _put_stone(rules, state, cell, as_int(header.colour))
    if rules.gravity:
        _open_cell(rules, state, move, cell - rules.width)
    header.colour ^= 1
    header.hash ^= TURN_KEY


@hooks.result.register(LineTables)
@inline
def result(tables: LineTables, state: Array, history: Array, move_count: int) -> int:
    return as_int(header_of(state).result)


@hooks.colour.register(LineTables)
@inline
def colour(tables: LineTables, state: Array) -> int:
    return as_int(header_of(state).colour)


@hooks.position_hash.register(LineTables)
@inline
def position_hash(tables: LineTables, state: Array) -> np.uint64:
    return header_of(state).hash


@inline
def cell_above(rules: Any, cell: int) -> int:
    """The cell that filling `cell` makes playable, or NO_CELL."""
    return cell - rules.width if rules.gravity and cell >= rules.width else NO_CELL


@hooks.urgency.register(LineTables)
@inline
def urgency(tables: LineTables, state: Array, move: int) -> int:
    rules, mover = rules_of(tables.memory), as_int(header_of(state).colour)
    cell = target(rules, state, move)
    word, above = seen_by(word_at(state, cell), mover), cell_above(rules, cell)
    if word & BOTH_WINS:
        return WIN_URGENCY if word & WINS else BLOCK_URGENCY
    if above != NO_CELL and seen_by(word_at(state, above), mover) & WINS << HALF:
        return -1
    # With gravity the two threats are seldom both playable.
    return FORK_URGENCY if not rules.gravity and word >> LACKS_TWO & COUNT_MASK > 1 else 0


@hooks.prune_moves.register(LineTables)
@kernel
def prune_moves(tables: LineTables, state: Array, moves: Array, count: int) -> int:
    """Take a win, or else block one, or else avoid giving one away."""
    best, best_urgency, kept = 0, -1, 0
    for i in range(count):
        move = moves[i]
        urgent = urgency(tables, state, move)
        if urgent >= 0:
            if urgent > best_urgency:
                best, best_urgency = kept, urgent
            moves[i], moves[kept] = moves[kept], move
            kept += 1
    if best_urgency >= BLOCK_URGENCY:
        moves[0], moves[best] = moves[best], moves[0]
        return 1
    return max(kept, 1)


@hooks.forcing_moves.register(LineTables)
@kernel
def forcing_moves(tables: LineTables, state: Array, history: Array, moves: Array) -> int:
    """The most urgent kind that there is, of wins, blocks and double threats."""
    count, needed = 0, FORK_URGENCY
    for i in range(legal_moves(tables, state, history, moves)):
        urgent = urgency(tables, state, moves[i])
        if urgent > needed:
            count, needed = 0, urgent
        if urgent == needed:
            moves[count] = moves[i]
            count += 1
    return count


@hooks.in_check.register(LineTables)
@inline
def in_check(tables: LineTables, state: Array) -> bool:
    threat = PLAYABLE | WINS << HALF * (1 - as_int(header_of(state).colour))
    words = state[HEADER_WORDS:]
    found = False
    for cell in range(rules_of(tables.memory).cells):
        found |= np.uint32(words[cell] & threat) == np.uint32(threat)
    return found


@hooks.playout_move.register(LineTables)
@inline
def playout_move(
    tables: LineTables, state: Array, history: Array, moves: Array, dice: Array
) -> int:
    rules = rules_of(tables.memory)
    while header_of(state).result == ONGOING:
        move = random_below(dice, rules.width if rules.gravity else rules.cells)
        if not word_at(state, move) & BOTH_STONES:
            return move
    return NO_MOVE


@hooks.reflect.register(LineTables)
@kernel
def reflect(tables: LineTables, state: Array, symmetry: int, out: Array) -> bool:
    rules, header, image = rules_of(tables.memory), header_of(state), header_of(out)
    reflect_cells(rules, state[HEADER_WORDS:], symmetry, out[HEADER_WORDS:])
    image.empty, image.colour, image.result = header.empty, header.colour, header.result
    key = TURN_KEY * np.uint64(header.colour)
    for cell in range(rules.cells):
        word = word_at(out, cell)
        if word & BOTH_STONES:
            key ^= cell_key(cell, word >> HALF & STONE)
    image.hash = key
    _find_playable(rules, out)
    return True


@hooks.reflect_move.register(LineTables)
@inline
def reflect_move(tables: LineTables, move: int, symmetry: int) -> int:
    return as_int(rules_of(tables.memory).images[symmetry, move])
