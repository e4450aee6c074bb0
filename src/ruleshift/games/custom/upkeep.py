"""Keeping the patterns and groups of a state in step with its cells, whatever a move did to them.

Patterns are as colour 0 sees them. A cell's link is, by what the cell holds:

    the lowest cell of a group   ROOT + the group's rim
    another piece                that lowest cell
    nothing                      a contact for each colour, colour 0 in the low byte

A contact says what a piece there would do: joins * REACHES + the reach of the group that it makes.
Joins are the groups joined, up to 3, or LOOP if one is joined to itself. Each array of patterns has
a spare element at the end, for changes that fall off the board.
"""

from typing import Any

import numpy as np

from ruleshift.games.boards.kernels import EMPTY, OTHER, OWN, cell_list, group
from ruleshift.games.custom.layout import ARRAY
from ruleshift.kernel import Array, as_int, inline, kernel

ROOT = 1 << 15
LOOP, JOINS, REACHES = 4, 5, 16
NO_GROUP = -1


@inline
def at(array: Array, index: int) -> int:
    """array[index], for an index that is not negative."""
    return as_int(array[np.uint64(index)])


@inline
def side_at(layout: Any, state: Array, colour: int, cell: int) -> int:
    return as_int(layout.side[np.uint64(colour), np.uint64(at(state, ARRAY + cell) & 255)])


@kernel
def change_patterns(layout: Any, state: Array, cell: int, digits: int) -> None:
    """Flip the bits `digits` wherever `cell` is part of a pattern."""
    half = layout.directions // 2
    for direction in range(layout.directions):
        back = direction + half if direction < half else direction - half
        change = np.uint16(digits << 2 * back)
        state[np.uint64(layout.near + as_int(layout.near_cells[cell, direction]))] ^= change
        state[np.uint64(layout.far + as_int(layout.far_cells[cell, direction]))] ^= change


@inline
def _root(layout: Any, state: Array, cell: int) -> int:
    link = at(state, layout.links + cell)
    return cell if link >= ROOT else link


@kernel
def _renew_contact(layout: Any, state: Array, cell: int, colour: int) -> None:
    pattern, own = at(state, layout.near + cell), OWN + colour
    last, stride = layout.directions - 1, layout.stride
    rim, joins, loop = as_int(layout.rim[cell]), 0, False
    first = second = previous = NO_GROUP
    if stride == 1 and pattern >> 2 * last == own:
        previous = _root(layout, state, as_int(layout.near_cells[cell, last]))
    touched = previous != NO_GROUP
    for direction in range(0, last + 1, stride):
        root = NO_GROUP
        if pattern >> 2 * direction & 3 == own:
            root = _root(layout, state, as_int(layout.near_cells[cell, direction]))
            rim |= at(state, layout.links + root)
            if root != previous:
                loop |= (root == first) | (root == second)
                first, second, joins = root, first, joins + 1
        previous = root if stride == 1 else NO_GROUP
    joins = LOOP if loop else min(max(joins, as_int(touched)), 3)
    contact = joins * REACHES + at(layout.reach, rim & (ROOT - 1))
    others = at(state, layout.links + cell) & (0xFF00 >> 8 * colour)
    state[layout.links + cell] = others | contact << 8 * colour


@inline
def _renew_around(layout: Any, state: Array, cell: int, colour: int) -> None:
    pattern = at(state, layout.near + cell)
    for direction in range(0, layout.directions, layout.stride):
        if pattern >> 2 * direction & 3 == EMPTY:
            _renew_contact(layout, state, as_int(layout.near_cells[cell, direction]), colour)


@kernel
def _link_group(layout: Any, state: Array, cell: int, members: Array) -> int:
    """Link the group at `cell` afresh; list it in `members` and return its size."""
    size = group(layout, state[ARRAY:], cell, members)
    root, rim = cell, 0
    for i in range(size):
        root = min(root, at(members, i))
        rim |= at(layout.rim, members[i])
    for i in range(size):
        state[layout.links + at(members, i)] = root
    state[layout.links + root] = ROOT | rim
    return size


@kernel
def link_new_piece(layout: Any, state: Array, cell: int) -> None:
    """Follow a move that put a player's piece on the empty `cell` and changed no other."""
    colour = side_at(layout, state, 0, cell) - OWN
    joins = (at(state, layout.links + cell) >> 8 * colour & 255) // REACHES
    root = NO_GROUP
    for i in range(layout.degree[cell] if joins == 1 else 0):
        other = as_int(layout.neighbours[cell, i])
        if state[ARRAY + other] == state[ARRAY + cell]:
            root = _root(layout, state, other)
    # Most pieces only make a group longer, and then its other neighbours see no change.
    longer = root != NO_GROUP and at(layout.rim, cell) & ~at(state, layout.links + root) == 0
    members, size = cell_list(), 1
    if longer and root < cell:
        members[0], state[layout.links + cell] = cell, root
    else:
        size = _link_group(layout, state, cell, members)
    for i in range(1 if longer else size):
        _renew_around(layout, state, at(members, i), colour)


@kernel
def link_all(layout: Any, state: Array) -> None:
    members, unlinked = cell_list(), ROOT - 1
    for cell in range(layout.cells):
        state[layout.links + cell] = (
            unlinked if OWN <= side_at(layout, state, 0, cell) <= OTHER else 0
        )
    for cell in range(layout.cells):
        if state[layout.links + cell] == unlinked:
            _link_group(layout, state, cell, members)
    for cell in range(layout.cells):
        for colour in range(2 if state[ARRAY + cell] == 0 else 0):
            _renew_contact(layout, state, cell, colour)
