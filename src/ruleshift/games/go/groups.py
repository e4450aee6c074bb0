"""The Go board: groups, their liberties, and area.

    state: uint16[ header | a word for each point of the padded board ]

    bits 0-1   0 empty, 1 black, 2 white, 3 the rim
    bits 2-4   the group's liberties, up to 7
    bits 5-6   its size: 1, 2, 3 to 5, or more
    bits 7-15  the point of one of its stones

All the stones of a group hold the same word, so a group is counted or rewritten by one vector
pass over the board, with no lists of stones to keep. The header has each colour's stones again as
a set, for filling areas.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.games.boards.padded import LANES, PADDED_FIELDS
from ruleshift.games.go.sets import (
    PART_BITS,
    PARTS,
    Points,
    fill,
    gather_part,
    get,
    nowhere,
    part_memory,
    put,
    size,
)
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.memory import Struct, stack_array

MAX_SIDE = 19
POINTS = 512
CONTENT_MASK = RIM = 3
LIBERTIES, MAX_LIBERTIES = 2, 7
SIZE, GROUP = 5, 7
FACTS_MASK = (1 << GROUP) - 1
PASS = NO_POINT = 0
ARMS = 11
"""What may lie in one direction from a move; see `move_features`."""

HEADER = Struct(
    [
        ("board_hash", np.uint64),
        ("stones", np.uint32, (2, PARTS)),
        ("colour", np.uint8),
        ("passes", np.uint8),
        ("ko", np.uint16),
        ("last", np.uint16),
        ("before_last", np.uint16),
        ("plies", np.uint16),
    ]
)
header_of = HEADER.view
HEADER_WORDS = HEADER.dtype.itemsize // 2

RULES = Struct(
    [
        *PADDED_FIELDS,
        ("komi", np.float64),
        ("suicide", np.bool_),
        ("keys", np.uint64, (2, POINTS)),
        ("row_at", np.uint8, (POINTS,)),
        ("column_at", np.uint8, (POINTS,)),
        ("on_board", np.uint32, (PARTS,)),
        # The rest is explained with the features. A first index of 2 is the colour to move.
        ("stone_features", np.int32, (2, FACTS_MASK + 1)),
        ("ring_classes", np.uint16, (2, 4**8)),
        ("neighbour_facts", np.uint32, (2, 16, FACTS_MASK + 1)),  # by the survey's kind, and word
        ("crosses", np.uint16, (ARMS**4,)),
        ("holders", np.uint8, (1024,)),  # by 1 + a dragon's class: nobody, the mover, the other
        ("distances", np.uint8, (MAX_SIDE, MAX_SIDE)),
        ("move_offsets", np.int64, (7,)),
        *((f"{name}_features", np.int64) for name in ("held", "contested", "empty", "open")),
        *((f"{name}_features", np.int64) for name in ("standing", "lead", "dragon")),
    ]
)
rules_of = RULES.view
_point_list = stack_array(MAX_SIDE * MAX_SIDE, np.uint16)


class GoTables(NamedTuple):
    memory: Array


@inline
def word_at(state: Array, point: int) -> int:
    return as_int(state[np.uint64(HEADER_WORDS + point)])


@inline
def stride_of(rules: Any) -> int:
    """Signed in a kernel, and in Python a plain `int`, as a set needs."""
    return int(as_int(rules.stride))


@inline
def beside(rules: Any, point: int) -> tuple[int, int, int, int]:
    stride = stride_of(rules)
    return point - stride, point + 1, point + stride, point - 1


@inline
def liberties(word: int) -> int:
    return word >> LIBERTIES & MAX_LIBERTIES


@inline
def in_atari(word: int, content: int) -> bool:
    return word & (1 << SIZE) - 1 == content | 1 << LIBERTIES


@inline
def bit_of(rules: Any, point: int) -> int:
    """Where a point lies in a set."""
    return as_int(point) - stride_of(rules) - 1


@inline
def sides(rules: Any, state: Array) -> tuple[Points, Points, Points]:
    """The mover's stones, the opponent's, and the empty points."""
    header = header_of(state)
    own, other = get(header.stones[header.colour]), get(header.stones[header.colour ^ np.uint8(1)])
    return own, other, get(rules.on_board) & ~(own | other)


@inline
def with_liberties(rules: Any, state: Array, count: int) -> Points:
    """The stones whose groups have this many."""
    parts, start = part_memory(), HEADER_WORDS + stride_of(rules) + 1
    put(parts, nowhere())
    for i in range(rules.span // PART_BITS):
        at = start + i * PART_BITS
        parts[i] = gather_part(state, at, MAX_LIBERTIES << LIBERTIES, count << LIBERTIES)
    return get(parts)


@inline
def toggle_stone(rules: Any, state: Array, point: int, colour: int) -> None:
    """Add a stone to the header, or take it out."""
    header, bit = header_of(state), bit_of(rules, point)
    header.board_hash ^= rules.keys[np.uint64(colour), np.uint64(point)]
    header.stones[np.uint64(colour), np.uint64(bit // PART_BITS)] ^= np.uint32(1 << bit % PART_BITS)


@kernel
def _rewrite(rules: Any, state: Array, old: int, new: int) -> None:
    first = rules.stride + np.uint64(HEADER_WORDS + 1)
    for start in range(0, rules.span, LANES):
        for lane in range(LANES):
            at = first + np.uint64(start + lane)
            state[at] = np.uint16(new) if state[at] == np.uint16(old) else state[at]


@kernel
def recount(rules: Any, state: Array, word: int) -> None:
    """Bring a group's liberties and size up to date."""
    group, one, stride = np.uint16(word), np.uint64(1), rules.stride
    first = stride + np.uint64(HEADER_WORDS + 1)
    free = stones = np.uint16(0)
    for start in range(0, rules.span, LANES):
        for lane in range(LANES):
            at = first + np.uint64(start + lane)
            touches = (state[at - one] == group) | (state[at + one] == group)
            touches |= (state[at - stride] == group) | (state[at + stride] == group)
            free = np.uint16(free + np.uint16(touches & (state[at] == 0)))
            stones = np.uint16(stones + np.uint16(state[at] == group))
    size_class = as_int(stones > 1) + as_int(stones > 2) + as_int(stones > 5)
    facts = size_class << SIZE | min(as_int(free), MAX_LIBERTIES) << LIBERTIES
    _rewrite(rules, state, word, word & (~FACTS_MASK | CONTENT_MASK) | facts)


@kernel
def add_stone(rules: Any, state: Array, point: int, colour: int) -> None:
    """Join a stone to the groups beside it. Liberties are left for `recount`."""
    word = point << GROUP | colour + 1
    state[np.uint64(HEADER_WORDS + point)] = word
    toggle_stone(rules, state, point, colour)
    for other in beside(rules, point):
        friend = word_at(state, other)
        if friend & CONTENT_MASK == colour + 1 and friend != word:
            _rewrite(rules, state, friend, word)


@kernel
def remove_group(rules: Any, state: Array, word: int) -> int:
    """Take a group off, and recount those around it. Returns how many stones it had."""
    removed, count = _point_list(), 0
    content = word & CONTENT_MASK
    for cell in range(rules.cells):
        removed[np.uint64(count)] = rules.point_of[cell]
        count += word_at(state, rules.point_of[cell]) == word
    _rewrite(rules, state, word, 0)
    counted = NO_POINT
    for i in range(count):
        toggle_stone(rules, state, as_int(removed[i]), content - 1)
        for other in beside(rules, as_int(removed[i])):
            captor = word_at(state, other)
            if captor & CONTENT_MASK == 3 - content and captor >> GROUP != counted:
                counted = captor >> GROUP
                recount(rules, state, captor)
    return count


@kernel
def group_hash(rules: Any, state: Array, word: int) -> np.uint64:
    keys = rules.keys[(word & CONTENT_MASK) - 1]
    if word >> SIZE & 3 == 0:
        return keys[word >> GROUP]
    total = np.uint64(0)
    for point in range(rules.points):
        total ^= keys[point] if word_at(state, point) == word else np.uint64(0)
    return total


@kernel
def area_margin(rules: Any, state: Array) -> float:
    """Black's margin if the game ended now: stones, and empty points that only they reach."""
    black, white = get(header_of(state).stones[0]), get(header_of(state).stones[1])
    empty, stride = get(rules.on_board) & ~(black | white), stride_of(rules)
    return size(fill(black, empty, stride)) - size(fill(white, empty, stride)) - rules.komi
