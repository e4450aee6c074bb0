"""The rules of Go. A move is a point of the padded board, or PASS.

A hash is laid out for positional superko, which ignores all but the stones:

    bits 0-50   the stones' random keys, XORed
    bits 51-59  their points, XORed: two boards one stone apart show where that stone is
    bits 60-63  the colour to move, the passes and whether there is a ko
"""

import math
from typing import Any

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.go.groups import (
    CONTENT_MASK,
    FACTS_MASK,
    GROUP,
    HEADER_WORDS,
    NO_POINT,
    PASS,
    POINTS,
    RIM,
    SIZE,
    GoTables,
    add_stone,
    area_margin,
    beside,
    bit_of,
    group_hash,
    header_of,
    in_atari,
    liberties,
    recount,
    remove_group,
    rules_of,
    sides,
    stride_of,
    toggle_stone,
    with_liberties,
    word_at,
)
from ruleshift.games.go.sets import PART_BITS, Points, has, next_to, nowhere, part_memory, put
from ruleshift.games.hooks import NO_MOVE, ONGOING
from ruleshift.games.referee import MAY_SWAP, OPENING, SETTLED
from ruleshift.kernel import Array, as_int, entry, inline, kernel
from ruleshift.kernel.bits import trailing_zeros
from ruleshift.kernel.dice import random_below, scramble

KEY_POINT, KEY_FLAGS = 51, 60
BOARD_BITS = np.uint64((1 << KEY_FLAGS) - 1)
EMPTY_HASH = np.uint64(0x3C6EF372FE94F82B) & BOARD_BITS
MAX_PLIES = 2**16 - 1
PLAYOUT_PLIES_PER_CELL = 5
"""Later than this a playout passes, so it ends even if its caller keeps no history."""
MARGIN_WEIGHT, WIDE_MARGIN = 0.6, 0.35
"""The margin's share of a training target, and the share of the board that makes it wide."""
TINY_BOARD = 16
"""Up to this many points superko can make filling one's own eye the only good move."""


@entry
def set_up(tables: GoTables, contents: Array, colour: int, state: Array) -> None:
    """Fill a zeroed state. Groups without liberties stay on the board."""
    rules, header = rules_of(tables.memory), header_of(state)
    header.board_hash, header.colour = EMPTY_HASH, colour
    for point in range(rules.points):
        state[HEADER_WORDS + point] = RIM
    for cell in range(rules.cells):
        point = as_int(rules.point_of[cell])
        state[HEADER_WORDS + point] = 0
        if contents[cell]:
            add_stone(rules, state, point, as_int(contents[cell]) - 1)
    for point in range(rules.points):
        if point and word_at(state, point) >> GROUP == point:
            recount(rules, state, word_at(state, point))


@hooks.play.register(GoTables)
@kernel
def play(tables: GoTables, state: Array, move: int) -> None:
    rules, header = rules_of(tables.memory), header_of(state)
    mover = as_int(header.colour)
    header.before_last = header.last
    header.colour, header.ko, header.last = 1 - mover, NO_POINT, move
    header.passes = header.passes + 1 if move == PASS else 0
    header.plies = min(as_int(header.plies) + 1, MAX_PLIES)
    if move == PASS:
        return
    add_stone(rules, state, move, mover)
    captured, ko = 0, NO_POINT
    for other in beside(rules, move):
        if in_atari(word_at(state, other), 2 - mover):
            captured += remove_group(rules, state, word_at(state, other))
            ko = other
    for other in beside(rules, move):
        if word_at(state, other) & CONTENT_MASK == 2 - mover:
            recount(rules, state, word_at(state, other))
    recount(rules, state, word_at(state, move))
    word = word_at(state, move)
    if liberties(word) == 0:
        remove_group(rules, state, word)
    elif captured == 1 and liberties(word) == 1 and word >> SIZE & 3 == 0:
        header.ko = ko


@inline
def _prospects(rules: Any, state: Array, point: int, mover: int) -> tuple[bool, bool]:
    """Whether a stone at `point` has a liberty without capturing, and whether it captures."""
    breathes = captures = False
    for other in beside(rules, point):
        word = word_at(state, other)
        breathes |= (word == 0) | ((word & CONTENT_MASK == mover + 1) & (liberties(word) > 1))
        captures |= in_atari(word, 2 - mover)
    return breathes, captures


@inline
def _hashes_at(history: Array, stage: int) -> int:
    """How many of the first hashes the referee may have marked with a stage of the pie rule."""
    return len(history) if stage == SETTLED else min(len(history), 2)


@kernel
def _occurred(history: Array, board_hash: np.uint64) -> bool:
    found = False
    for stage in (SETTLED, OPENING, MAY_SWAP):
        marked = board_hash ^ scramble(np.uint64(stage))
        for i in range(_hashes_at(history, stage)):
            found |= (history[i] ^ marked) & BOARD_BITS == 0
    return found


@kernel
def _may_remove(rules: Any, state: Array, history: Array, point: int, captures: bool) -> bool:
    """Whether a move that takes stones off, the opponent's or else its own, is legal."""
    header = header_of(state)
    mover, before = as_int(header.colour), header.board_hash
    if point == header.ko or not (captures or rules.suicide):
        return False
    after = before ^ rules.keys[mover, point] if captures else before
    first = second = third = 0
    for other in beside(rules, point):
        word = word_at(state, other)
        counted = (word == first) | (word == second) | (word == third)
        if in_atari(word, 2 - mover if captures else mover + 1) and not counted:
            after ^= group_hash(rules, state, word)
        first, second, third = word, first, second
    return after != before and not _occurred(history, after)


@inline
def _drop_repeats(rules: Any, state: Array, history: Array, moves: Array, count: int) -> int:
    """Drop the moves that would bring back an earlier board by adding a stone and taking none."""
    header = header_of(state)
    keys = rules.keys[header.colour]
    for stage in (SETTLED, OPENING, MAY_SWAP):
        marked = header.board_hash ^ scramble(np.uint64(stage))
        for i in range(_hashes_at(history, stage)):
            change = (history[i] ^ marked) & BOARD_BITS
            point = change >> np.uint64(KEY_POINT)
            if keys[point] == change:
                kept = 0
                for j in range(count):
                    moves[kept] = moves[j]
                    kept += moves[j] != as_int(point)
                count = kept
    return count


@hooks.legal_moves.register(GoTables)
@kernel
def legal_moves(tables: GoTables, state: Array, history: Array, moves: Array) -> int:
    rules, header = rules_of(tables.memory), header_of(state)
    if header.passes >= 2:
        return 0
    stride, (own, other, empty) = stride_of(rules), sides(rules, state)
    in_danger, plain, capturing = with_liberties(rules, state, 1), part_memory(), part_memory()
    captures = next_to(other & in_danger, stride)
    put(capturing, captures)
    put(plain, next_to(empty | own & ~in_danger, stride) & ~captures)
    count = 0
    for i in range(_list_points(rules, empty, moves)):
        point = as_int(moves[i])
        bit = bit_of(rules, point)
        if has(plain, bit) or _may_remove(rules, state, history, point, has(capturing, bit) > 0):
            moves[np.uint64(count)] = point
            count += 1
    count = _drop_repeats(rules, state, history, moves, count)
    moves[count] = PASS
    return count + 1


@inline
def _list_points(rules: Any, points: Points, out: Array) -> int:
    parts, count = part_memory(), 0
    put(parts, points)
    for i in range(rules.span // PART_BITS):
        part, start = as_int(parts[i]), stride_of(rules) + 1 + i * PART_BITS
        while part:
            out[np.uint64(count)] = start + trailing_zeros(part)
            part, count = part & part - 1, count + 1
    return count


@hooks.result.register(GoTables)
@inline
def result(tables: GoTables, state: Array, history: Array, move_count: int) -> int:
    if header_of(state).passes < 2:
        return ONGOING
    margin = area_margin(rules_of(tables.memory), state)
    return as_int(margin > 0) - as_int(margin < 0)


@hooks.graded_result.register(GoTables)
@inline
def graded_result(tables: GoTables, state: Array, result: int) -> float:
    rules = rules_of(tables.memory)
    margin = math.tanh(area_margin(rules, state) / (WIDE_MARGIN * rules.cells))
    return (1 - MARGIN_WEIGHT) * result + MARGIN_WEIGHT * margin


@entry
def score(tables: GoTables, state: Array) -> float:
    return area_margin(rules_of(tables.memory), state)


@hooks.colour.register(GoTables)
@inline
def colour(tables: GoTables, state: Array) -> int:
    return as_int(header_of(state).colour)


@hooks.position_hash.register(GoTables)
@inline
def position_hash(tables: GoTables, state: Array) -> np.uint64:
    header = header_of(state)
    flags = as_int(header.colour) | as_int(header.passes) << 1 | as_int(header.ko != NO_POINT) << 3
    return header.board_hash | np.uint64(flags) << np.uint64(KEY_FLAGS)


@inline
def standing(rules: Any, state: Array) -> int:
    """1, 0 or -1: the result for the mover if both sides passed now."""
    margin = area_margin(rules, state)
    return (as_int(margin > 0) - as_int(margin < 0)) * (1 - 2 * as_int(header_of(state).colour))


@inline
def _is_eye(rules: Any, state: Array, point: int, mover: int) -> bool:
    """Whether the mover's stones surround `point`, out of atari, and hold enough of its corners."""
    surrounded = True
    for other in beside(rules, point):
        word = word_at(state, other)
        surrounded &= (word == RIM) | ((word & CONTENT_MASK == mover + 1) & (liberties(word) > 1))
    if not surrounded:
        return False
    stride, cuts, at_edge = as_int(rules.stride), 0, False
    for other in (point - stride - 1, point - stride + 1, point + stride - 1, point + stride + 1):
        cuts += word_at(state, other) & CONTENT_MASK == 2 - mover
        at_edge |= word_at(state, other) == RIM
    return cuts + at_edge < 2


@hooks.prune_moves.register(GoTables)
@kernel
def prune_moves(tables: GoTables, state: Array, moves: Array, count: int) -> int:
    """Pass if that wins. Never pass when behind, since the opponent would, or fill a true eye."""
    rules, header = rules_of(tables.memory), header_of(state)
    ahead, mover = standing(rules, state), as_int(header.colour)
    (_, other, empty), may_be_eye, kept = sides(rules, state), part_memory(), 0
    enclosed = empty & ~next_to(other | empty, stride_of(rules))
    put(may_be_eye, enclosed if rules.cells > TINY_BOARD else nowhere())
    if not (ahead > 0 and header.passes):
        for i in range(count - 1):
            move = as_int(moves[i])
            if not (has(may_be_eye, bit_of(rules, move)) and _is_eye(rules, state, move, mover)):
                moves[i], moves[np.uint64(kept)] = moves[np.uint64(kept)], move
                kept += 1
    if ahead < 0 and kept:
        return kept
    moves[count - 1], moves[kept] = moves[kept], PASS
    return kept + 1


@hooks.playout_move.register(GoTables)
@kernel
def playout_move(tables: GoTables, state: Array, history: Array, moves: Array, dice: Array) -> int:
    """Any legal move but suicide or filling an eye; a pass when none is left."""
    rules, header = rules_of(tables.memory), header_of(state)
    if header.passes >= 2:
        return NO_MOVE
    if header.plies > PLAYOUT_PLIES_PER_CELL * rules.cells:
        return PASS
    mover = as_int(header.colour)
    for left in range(_list_points(rules, sides(rules, state)[2], moves), 0, -1):
        choice = np.uint64(random_below(dice, left))
        point = as_int(moves[choice])
        moves[choice] = moves[left - 1]
        breathes, captures = _prospects(rules, state, point, mover)
        if captures:
            if _may_remove(rules, state, history, point, captures):
                return point
        elif breathes and not _is_eye(rules, state, point, mover):
            after = header.board_hash ^ rules.keys[mover, point]
            if not _occurred(history, after):
                return point
    return PASS


@hooks.reflect.register(GoTables)
@kernel
def reflect(tables: GoTables, state: Array, symmetry: int, out: Array) -> bool:
    rules, header, image = rules_of(tables.memory), header_of(state), header_of(out)
    images = rules.point_images[symmetry]
    image.board_hash, image.plies = EMPTY_HASH, header.plies
    image.colour, image.passes = header.colour, header.passes
    image.ko, image.last = images[header.ko], images[header.last]
    image.before_last = images[header.before_last]
    put(image.stones[0], nowhere())
    put(image.stones[1], nowhere())
    for point in range(rules.points):
        word, target = word_at(state, point), as_int(images[point])
        out[HEADER_WORDS + target] = as_int(images[word >> GROUP]) << GROUP | word & FACTS_MASK
        if word >> GROUP:
            toggle_stone(rules, out, target, (word & CONTENT_MASK) - 1)
    return True


@hooks.reflect_move.register(GoTables)
@inline
def reflect_move(tables: GoTables, move: int, symmetry: int) -> int:
    return as_int(rules_of(tables.memory).point_images[symmetry, move])


def stone_keys() -> Array:
    """uint64[2, POINTS]: the hash of a stone of each colour on each point."""
    random = np.random.SeedSequence(0).generate_state(2 * POINTS, np.uint64).reshape(2, POINTS)
    points = np.arange(POINTS, dtype=np.uint64) << np.uint64(KEY_POINT)
    return random >> np.uint64(64 - KEY_POINT) | points
