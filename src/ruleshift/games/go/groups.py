"""The Go board: groups, their liberties, and area.

    state: uint16[ header | a word for each point of the padded board ]

    bits 0-1   0 empty, 1 black, 2 white, 3 the rim
    bits 2-4   the group's liberties, up to 7
    bits 5-6   its size: 1, 2, 3 to 5, or more
    bits 7-15  the point of one of its stones

All the stones of a group hold the same word, so a group is counted or rewritten by one vector
pass over the board, with no lists of stones to keep. The header has the stones again as one word
a row, Black in the low half and White in the high, for filling areas.
"""

from typing import Any, NamedTuple

import numpy as np

from ruleshift.games.boards.padded import LANES, PADDED_FIELDS
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.bits import count_ones
from ruleshift.kernel.memory import Struct, stack_array

MAX_SIDE = 19
POINTS = 512
CONTENT_MASK = RIM = 3
LIBERTIES, MAX_LIBERTIES = 2, 7
SIZE, GROUP = 5, 7
FACTS_MASK = (1 << GROUP) - 1
PASS = NO_POINT = 0
HALF = 32
LOW_HALF = (1 << HALF) - 1

HEADER = Struct(
    [
        ("board_hash", np.uint64),
        ("rows", np.int64, (MAX_SIDE,)),
        ("colour", np.uint8),
        ("passes", np.uint8),
        ("ko", np.uint16),
        ("last", np.uint16),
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
        # The rest is explained in `features`. A first index of 2 is the colour to move.
        ("stone_features", np.int32, (2, FACTS_MASK + 1)),
        ("ring_classes", np.uint16, (2, 4**8)),
        ("neighbour_facts", np.uint16, (2, FACTS_MASK + 1)),
        ("tactics", np.uint16, (1024,)),
        ("distances", np.uint8, (MAX_SIDE, MAX_SIDE)),
        ("empty_features", np.int64),
        ("standing_features", np.int64),
        ("lead_features", np.int64),
        ("place_move_features", np.int64),
        ("ring_move_features", np.int64),
        ("tactic_move_features", np.int64),
        ("pass_move_features", np.int64),
    ]
)
rules_of = RULES.view
_point_list = stack_array(MAX_SIDE * MAX_SIDE, np.uint16)
_padded_rows = stack_array(MAX_SIDE + 2, np.int64)


class GoTables(NamedTuple):
    memory: Array


@inline
def word_at(state: Array, point: int) -> int:
    return as_int(state[np.uint64(HEADER_WORDS + point)])


@inline
def beside(rules: Any, point: int) -> tuple[int, int, int, int]:
    stride = as_int(rules.stride)
    return point - stride, point + 1, point + stride, point - 1


@inline
def liberties(word: int) -> int:
    return word >> LIBERTIES & MAX_LIBERTIES


@inline
def in_atari(word: int, content: int) -> bool:
    return word & (1 << SIZE) - 1 == content | 1 << LIBERTIES


@inline
def toggle_stone(rules: Any, state: Array, point: int, colour: int) -> None:
    """Add a stone to the header, or take it out."""
    header, at = header_of(state), np.uint64(point)
    header.board_hash ^= rules.keys[np.uint64(colour), at]
    header.rows[rules.row_at[at]] ^= 1 << as_int(rules.column_at[at]) + HALF * colour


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
    free = size = np.uint16(0)
    for start in range(0, rules.span, LANES):
        for lane in range(LANES):
            at = first + np.uint64(start + lane)
            touches = (state[at - one] == group) | (state[at + one] == group)
            touches |= (state[at - stride] == group) | (state[at + stride] == group)
            free = np.uint16(free + np.uint16(touches & (state[at] == 0)))
            size = np.uint16(size + np.uint16(state[at] == group))
    size_class = as_int(size > 1) + as_int(size > 2) + as_int(size > 5)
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


@inline
def _both(bits: int) -> int:
    """The points that either colour has, in both halves."""
    return bits | bits >> HALF | (bits & LOW_HALF) << HALF


@inline
def _spread(rows: Array, row: int) -> int:
    return rows[row - 1] | rows[row + 1] | rows[row] << 1 | rows[row] >> 1


@inline
def _load_rows(rules: Any, state: Array, rows: Array) -> int:
    """Copy the stones to rows[1:], between empty rows. Returns the mask of a row."""
    rows[0] = rows[rules.height + 1] = 0
    for row in range(rules.height):
        rows[row + 1] = header_of(state).rows[row]
    return _both((1 << rules.width) - 1)


@inline
def _margin(rules: Any, rows: Array) -> float:
    """Black's points less White's and komi; a point that both have cancels out."""
    margin = 0
    for row in range(1, rules.height + 1):
        margin += count_ones(rows[row] & LOW_HALF) - count_ones(rows[row] >> HALF)
    return margin - rules.komi


@kernel
def area_margin(rules: Any, state: Array) -> float:
    """Black's margin if the game ended now: stones, and empty points that only they reach."""
    reached, stones = _padded_rows(), header_of(state).rows
    mask = _load_rows(rules, state, reached)
    grown = 1
    while grown:
        grown = 0
        for row in range(rules.height):
            fresh = _spread(reached, row + 1) & mask & ~(_both(stones[row]) | reached[row + 1])
            reached[row + 1] |= fresh
            grown |= fresh
    return _margin(rules, reached)


@kernel
def influence_margin(rules: Any, state: Array, steps: int) -> float:
    """Black's margin if each empty point went to the nearer colour within `steps`."""
    held, fresh = _padded_rows(), _padded_rows()
    mask = _load_rows(rules, state, held)
    for _ in range(steps):
        for row in range(1, rules.height + 1):
            fresh[row] = _spread(held, row) & mask & ~_both(held[row])
        for row in range(1, rules.height + 1):
            held[row] |= fresh[row]
    return _margin(rules, held)
