"""The rules of Hex. Colour 0 joins top and bottom; colour 1 joins left and right.

    state: uint16[ header | a word for each point of the padded board ]

    bits 0-9    the six neighbours in base 3, direction 0 lowest; an edge counts as its stones
    bits 10-13  the edges (top, bottom, left, right) that this point or a group beside it touches
    bits 14-15  0 empty, 1 or 2 a stone, 3 the rim

A move is a point.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.kernels import cell_key, cell_list
from ruleshift.games.boards.padded import MAX_POINTS, PADDED_FIELDS
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.dice import random_below
from ruleshift.kernel.memory import Struct

RINGS, RING_MASK = 3**6, 1023
EDGES, CONTENT = 10, 14
RIM = 3 << CONTENT
WIN_URGENCY, BLOCK_URGENCY = 1000, 900

HEADER = Struct([("hash", np.uint64), ("colour", np.int32), ("result", np.int32)])
header_of = HEADER.view
HEADER_WORDS = HEADER.dtype.itemsize // 2
TURN_KEY = np.uint64(0xBB67AE8584CAA73B)

RULES = Struct(
    [
        *PADDED_FIELDS,
        ("steps", np.int64, (6,)),
        ("blank", np.uint16, (MAX_POINTS,)),
        # The rest is indexed by the colour to move, and explained in `features`.
        ("place_features", np.int32, (2, MAX_POINTS)),
        ("place_move_features", np.int32, (2, MAX_POINTS)),
        ("ring_move_features", np.int32, (2, RING_MASK + 1)),
        ("ring_contents", np.uint8, (2, RING_MASK + 1, 4)),
        ("stone_contents", np.uint8, (2, 1024)),
        ("reach_seen", np.uint8, (2, 16)),
        ("keys_seen", np.uint8, (2, 16)),
    ]
)
rules_of = RULES.view


class HexTables(NamedTuple):
    memory: Array


@inline
def word_at(state: Array, point: int) -> int:
    return as_int(state[np.uint64(HEADER_WORDS + point)])


@inline
def _goal(colour: int) -> int:
    return 3 << EDGES + 2 * colour


@inline
def _spread_edges(rules: Any, state: Array, start: int, colour: int, edges: int) -> None:
    """Tell the group at `start`, and the points beside it, that it touches `edges`."""
    waiting = cell_list()
    waiting[0] = start
    count = 1
    while count:
        count -= 1
        point = as_int(waiting[np.uint64(count)])
        for direction in range(6):
            other = point + rules.steps[direction]
            word = word_at(state, other)
            state[np.uint64(HEADER_WORDS + other)] = word | edges
            waiting[np.uint64(count)] = other
            count += (word >> CONTENT == colour + 1) & (word & edges != edges)


@kernel
def _put_stone(rules: Any, state: Array, point: int, colour: int) -> None:
    header, word = header_of(state), word_at(state, point)
    state[np.uint64(HEADER_WORDS + point)] = word | colour + 1 << CONTENT
    digit = colour + 1
    for direction in range(6):
        state[np.uint64(HEADER_WORDS + point - rules.steps[direction])] += digit
        digit *= 3
    header.hash ^= cell_key(point, colour)
    edges = word & _goal(colour)
    if edges:
        _spread_edges(rules, state, point, colour, edges)
    if edges == _goal(colour):
        header.result = 1 - 2 * colour


@inline
def _clear(rules: Any, state: Array, colour: int) -> None:
    header = header_of(state)
    header.colour, header.result, header.hash = colour, ONGOING, TURN_KEY << np.uint64(colour)
    for point in range(rules.points):
        state[HEADER_WORDS + point] = rules.blank[point]


@entry
def set_up(tables: HexTables, contents: Array, colour: int, state: Array) -> None:
    rules = rules_of(tables.memory)
    _clear(rules, state, colour)
    for cell in range(rules.cells):
        if contents[cell]:
            _put_stone(rules, state, as_int(rules.point_of[cell]), as_int(contents[cell]) - 1)


@hooks.legal_moves.register(HexTables)
@inline
def legal_moves(tables: HexTables, state: Array, history: Array, moves: Array) -> int:
    rules = rules_of(tables.memory)
    count = 0
    if header_of(state).result == ONGOING:
        for cell in range(rules.cells):
            point = as_int(rules.point_of[cell])
            moves[np.uint64(count)] = point
            count += word_at(state, point) >> CONTENT == 0
    return count


@hooks.play.register(HexTables)
@inline
def play(tables: HexTables, state: Array, move: int) -> None:
    header = header_of(state)
    _put_stone(rules_of(tables.memory), state, as_int(move), as_int(header.colour))
    header.colour ^= 1
    header.hash ^= TURN_KEY ^ TURN_KEY << np.uint64(1)


@hooks.result.register(HexTables)
@inline
def result(tables: HexTables, state: Array, history: Array, move_count: int) -> int:
    return as_int(header_of(state).result)


@hooks.colour.register(HexTables)
@inline
def colour(tables: HexTables, state: Array) -> int:
    return as_int(header_of(state).colour)


@hooks.position_hash.register(HexTables)
@inline
def position_hash(tables: HexTables, state: Array) -> np.uint64:
    return header_of(state).hash


@inline
def _can_join(rules: Any, state: Array, colour: int) -> bool:
    """Whether one more stone would win for `colour`."""
    goal, words = _goal(colour), state[HEADER_WORDS:]
    found = False
    for point in range(rules.points):
        found |= np.uint16(words[point] & (RIM | goal)) == np.uint16(goal)
    return found


@hooks.urgency.register(HexTables)
@inline
def urgency(tables: HexTables, state: Array, move: int) -> int:
    word, mover = word_at(state, move), as_int(header_of(state).colour)
    if word & _goal(mover) == _goal(mover):
        return WIN_URGENCY
    return BLOCK_URGENCY if word & _goal(1 - mover) == _goal(1 - mover) else 0


@hooks.prune_moves.register(HexTables)
@kernel
def prune_moves(tables: HexTables, state: Array, moves: Array, count: int) -> int:
    """Take a win, or else block one."""
    rules = rules_of(tables.memory)
    if not (_can_join(rules, state, 0) or _can_join(rules, state, 1)):
        return count
    for i in range(1, count):
        if urgency(tables, state, moves[i]) > urgency(tables, state, moves[0]):
            moves[0], moves[i] = moves[i], moves[0]
    return 1


@hooks.forcing_moves.register(HexTables)
@kernel
def forcing_moves(tables: HexTables, state: Array, history: Array, moves: Array) -> int:
    rules = rules_of(tables.memory)
    if not (_can_join(rules, state, 0) or _can_join(rules, state, 1)):
        return 0
    count = legal_moves(tables, state, history, moves)
    return prune_moves(tables, state, moves, count) if count else 0


@hooks.in_check.register(HexTables)
@inline
def in_check(tables: HexTables, state: Array) -> bool:
    return _can_join(rules_of(tables.memory), state, 1 - as_int(header_of(state).colour))


@hooks.playout_move.register(HexTables)
@inline
def playout_move(tables: HexTables, state: Array, history: Array, moves: Array, dice: Array) -> int:
    rules = rules_of(tables.memory)
    while header_of(state).result == ONGOING:
        point = as_int(rules.point_of[np.uint64(random_below(dice, rules.cells))])
        if word_at(state, point) >> CONTENT == 0:
            return point
    return NO_MOVE


@hooks.reflect.register(HexTables)
@kernel
def reflect(tables: HexTables, state: Array, symmetry: int, out: Array) -> bool:
    rules = rules_of(tables.memory)
    _clear(rules, out, as_int(header_of(state).colour))
    for cell in range(rules.cells):
        point = as_int(rules.point_of[cell])
        content = word_at(state, point) >> CONTENT
        if content:
            _put_stone(rules, out, as_int(rules.point_images[symmetry, point]), content - 1)
    return True


@hooks.reflect_move.register(HexTables)
@inline
def reflect_move(tables: HexTables, move: int, symmetry: int) -> int:
    return as_int(rules_of(tables.memory).point_images[symmetry, move])
