"""The features that a designer's game gets for free, as kernels. `blocks.py` lays them out.

Position slots:  [ each cell's piece, or the mover's contact | each cell's pattern |
                   the other side's contact with each cell | each counter | the turn ]
Move slots:      [ target or number | near and far patterns | both contacts |
                   origin, its pattern, offset | effect, greatest rise, greatest fall ]

A game has only the parts that mean something in it. The loops over cells have no branches.
"""

from typing import Any

import numpy as np

from ruleshift.games import hooks
from ruleshift.games.boards.kernels import EMPTY, PATTERN_VALUES
from ruleshift.games.custom.kernels import copy_array, ends_of, own_play, own_result, player_of
from ruleshift.games.custom.layout import (
    ARRAY,
    FIRST_STEP,
    PASS,
    STEP_BASE,
    header_of,
    layout_of,
    scratch_array,
)
from ruleshift.games.custom.upkeep import JOINS, REACHES, at, side_at
from ruleshift.games.features import NO_FEATURE
from ruleshift.games.hooks import ONGOING
from ruleshift.kernel import Array, as_int, inline, kernel

CONTACTS = JOINS * REACHES
NUMBERS = 256
"""Moves that are not on the board share a feature with those this far apart."""
FARTHEST = 3
OFFSETS = 2 * FARTHEST + 1
OUTCOMES = 4
AMOUNTS = 16


@kernel
def _cell_features(layout: Any, state: Array, colour: int, out: Array) -> None:
    # The compiler cannot tell that writing `out` leaves the layout alone, so it is read first.
    cells, classes, first_pattern = layout.cells, layout.classes, layout.pattern_at
    first_piece = layout.piece_at + (colour * (2 * layout.kinds + 1) - 1) * cells
    pieces, sides, class_of = (
        layout.piece[colour],
        layout.side[colour],
        layout.pattern_class[colour],
    )
    contents, near, patterns = state[ARRAY:], state[layout.near :], out[cells:]
    for index in range(cells):
        cell = np.uint64(index)
        content, around = np.uint8(contents[cell]), near[cell]
        piece = as_int(pieces[content])
        pattern = first_pattern + as_int(sides[content]) * classes + as_int(class_of[around])
        out[cell] = (first_piece + piece * cells + index) * (piece != 0)
        patterns[cell] = pattern * ((around != layout.bare_pattern[cell]) | (piece != 0))


@kernel
def _contact_features(layout: Any, state: Array, colour: int, out: Array) -> None:
    """Patterns already show a cell that only touches one group which reaches nothing."""
    cells, first = layout.cells, layout.contact_at + colour * 2 * CONTACTS
    pieces, links, mine, theirs = state[ARRAY:], state[layout.links :], out, out[2 * cells :]
    for index in range(cells):
        cell = np.uint64(index)
        both = as_int(links[cell]) * (pieces[cell] == 0)
        own, other = both >> 8 * colour & 255, both >> 8 - 8 * colour & 255
        mine[cell] += (first + own) * (own > REACHES)
        theirs[cell] = (first + CONTACTS + other) * (other > REACHES)


@kernel
def features(tables: Any, state: Array, out: Array) -> None:
    layout, colour = layout_of(tables.memory), as_int(header_of(state).colour)
    _cell_features(layout, state, colour, out)
    if layout.tracks_groups:
        _contact_features(layout, state, colour, out)
    slot, counters = (2 + layout.tracks_groups) * layout.cells, layout.length - layout.cells
    for counter in range(counters):
        value = as_int(np.int16(state[np.uint64(ARRAY + layout.cells + counter)]))
        level = min(max(value - layout.lowest_level, 0), layout.levels - 1)
        row = (colour * counters + counter) * layout.levels
        out[np.uint64(slot + counter)] = layout.counter_at + row + level
    out[slot + counters] = layout.turn_at + colour


@kernel
def _target_features(layout: Any, state: Array, colour: int, moves: Array, out: Array) -> None:
    """Fill the first slots for the cell that each move ends on; any cell, if there is none."""
    cells, classes, groups = layout.cells, layout.classes, layout.tracks_groups
    first_cell, first_near, first_far = (
        layout.target_at + colour * cells,
        layout.near_at,
        layout.far_at,
    )
    first_contact = layout.joins_at + colour * 2 * CONTACTS
    sides, class_of = layout.side[colour], layout.pattern_class[colour]
    contents, near = state[ARRAY:], state[layout.near :]
    far, links = state[layout.far :], state[layout.links :]
    for i in range(len(moves)):
        move, row = at(moves, i), out[np.uint64(i)]
        cell = np.uint64(move if move < cells else min((move - FIRST_STEP) % STEP_BASE, cells - 1))
        side = as_int(sides[np.uint8(contents[cell])])
        row[0] = first_cell + as_int(cell)
        row[1] = first_near + side * classes + as_int(class_of[near[cell]])
        row[2] = first_far + as_int(class_of[far[cell]])
        if groups:
            both = as_int(links[cell]) * (side == EMPTY)
            row[3] = first_contact + (both >> 8 * colour & 255)
            row[4] = first_contact + CONTACTS + (both >> 8 - 8 * colour & 255)


@kernel
def _step_features(
    layout: Any, state: Array, colour: int, origin: int, target: int, out: Array
) -> None:
    across = min(max(as_int(layout.column[target]) - layout.column[origin], -FARTHEST), FARTHEST)
    down = min(max(as_int(layout.row[target]) - layout.row[origin], -FARTHEST), FARTHEST)
    piece = colour * (2 * layout.kinds + 2) + as_int(
        layout.piece[colour, at(state, ARRAY + origin) & 255]
    )
    offset = (piece * OFFSETS + across + FARTHEST) * OFFSETS + down + FARTHEST
    out[0] = layout.origin_at + colour * layout.cells + origin
    around = as_int(layout.pattern_class[colour, state[layout.near + origin]])
    out[1] = layout.left_at + side_at(layout, state, colour, origin) * layout.classes + around
    out[2] = layout.offset_at + offset * PATTERN_VALUES + side_at(layout, state, colour, target)


@kernel
def _effect_features(tables: Any, state: Array, move: int, out: Array) -> None:
    """Try the move: does it end the game or keep the turn, and which counters does it change?"""
    layout, colour = layout_of(tables.memory), as_int(header_of(state).colour)
    array = scratch_array()[: layout.length]
    copy_array(state, array)
    following = own_play(tables, array, player_of(colour), move)
    counters = layout.length - layout.cells
    rise = fall = riser = faller = 0
    for counter in range(counters):
        index = np.uint64(layout.cells + counter)
        change = as_int(array[index]) - as_int(np.int16(state[np.uint64(ARRAY) + index]))
        rise, riser = (change, counter) if change > rise else (rise, riser)
        fall, faller = (-change, counter) if -change > fall else (fall, faller)
    outcome = own_result(tables, array, player_of(following))
    outcome = OUTCOMES - 1 if outcome == ONGOING else 1 + outcome * player_of(colour)
    out[0] = layout.effect_at + 2 * outcome + (following == colour)
    first = layout.change_at + colour * 2 * counters * AMOUNTS - 1
    out[1] = first + riser * AMOUNTS + min(rise, AMOUNTS) if rise else NO_FEATURE
    out[2] = first + (counters + faller) * AMOUNTS + min(fall, AMOUNTS) if fall else NO_FEATURE


@kernel
def move_features(tables: Any, state: Array, moves: Array, count: int, out: Array) -> None:
    layout, colour = layout_of(tables.memory), as_int(header_of(state).colour)
    slots, cells = out.shape[1], layout.cells
    first_step = 3 + 2 * layout.tracks_groups
    if cells:
        _target_features(layout, state, colour, moves[:count], out)
    for i in range(count if layout.has_steps or _any_beyond(moves[:count], cells) else 0):
        move, row = at(moves, i), out[i]
        origin, target = ends_of(layout, move)
        for slot in range(0 if target < 0 else first_step, slots):
            row[slot] = NO_FEATURE
        if target < 0:
            number = NUMBERS if move == PASS else move % NUMBERS
            row[0] = layout.number_at + colour * (NUMBERS + 1) + number
        elif origin >= 0 and layout.has_steps:
            _step_features(layout, state, colour, origin, target, row[first_step:])
    for i in range(count if layout.looks_ahead else 0):
        _effect_features(tables, state, at(moves, i), out[i][slots - 3 :])


@inline
def _any_beyond(moves: Array, cells: int) -> bool:
    found = False
    for i in range(len(moves)):
        found |= at(moves, i) >= cells
    return found


HOOKS: dict[Any, Any] = {hooks.features: features, hooks.move_features: move_features}
