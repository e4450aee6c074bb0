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
from ruleshift.games.boards.kernels import PATTERN_VALUES
from ruleshift.games.custom.kernels import copy_array, ends_of, own_play, own_result, player_of
from ruleshift.games.custom.layout import ARRAY, PASS, header_of, layout_of, scratch_array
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


@inline
def _piece(layout: Any, state: Array, colour: int, cell: int) -> int:
    return as_int(layout.piece[np.uint64(colour), np.uint64(at(state, ARRAY + cell) & 255)])


@inline
def _class(layout: Any, state: Array, colour: int, index: int) -> int:
    return as_int(layout.pattern_class[np.uint64(colour), state[np.uint64(index)]])


@inline
def _surroundings(layout: Any, state: Array, colour: int, cell: int) -> int:
    """What a cell holds, and the pattern around it."""
    around = _class(layout, state, colour, layout.near + cell)
    return side_at(layout, state, colour, cell) * layout.classes + around


@inline
def _contact(layout: Any, state: Array, colour: int, cell: int) -> int:
    """What a piece of `colour` would do on a cell; 0 where there is a piece already."""
    contact = at(state, layout.links + cell) >> 8 * colour & 255
    return contact if at(state, ARRAY + cell) == 0 else 0


@kernel
def _cell_features(layout: Any, state: Array, colour: int, out: Array) -> None:
    cells = layout.cells
    first_piece = layout.piece_at + (colour * (2 * layout.kinds + 1) - 1) * cells
    for cell in range(cells):
        piece = _piece(layout, state, colour, cell)
        out[np.uint64(cell)] = first_piece + piece * cells + cell if piece else NO_FEATURE
        bare = at(state, layout.near + cell) == at(layout.bare_pattern, cell)
        pattern = layout.pattern_at + _surroundings(layout, state, colour, cell)
        out[np.uint64(cells + cell)] = NO_FEATURE if bare & (piece == 0) else pattern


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


@inline
def _target_features(layout: Any, state: Array, colour: int, cell: int, out: Array) -> None:
    out[0] = layout.target_at + colour * layout.cells + cell
    out[1] = layout.near_at + _surroundings(layout, state, colour, cell)
    out[2] = layout.far_at + _class(layout, state, colour, layout.far + cell)
    if layout.tracks_groups:
        first = layout.joins_at + colour * 2 * CONTACTS
        out[3] = first + _contact(layout, state, colour, cell)
        out[4] = first + CONTACTS + _contact(layout, state, 1 - colour, cell)


@kernel
def _step_features(
    layout: Any, state: Array, colour: int, origin: int, target: int, out: Array
) -> None:
    across = min(max(as_int(layout.column[target]) - layout.column[origin], -FARTHEST), FARTHEST)
    down = min(max(as_int(layout.row[target]) - layout.row[origin], -FARTHEST), FARTHEST)
    piece = colour * (2 * layout.kinds + 2) + _piece(layout, state, colour, origin)
    offset = (piece * OFFSETS + across + FARTHEST) * OFFSETS + down + FARTHEST
    out[0] = layout.origin_at + colour * layout.cells + origin
    out[1] = layout.left_at + _surroundings(layout, state, colour, origin)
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
        change = as_int(array[index]) - np.int16(state[np.uint64(ARRAY) + index])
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
    slots = out.shape[1]
    for i in range(count):
        move, row = at(moves, i), out[np.uint64(i)]
        origin, target = ends_of(layout, move)
        if target < 0 or layout.has_steps:
            for slot in range(slots):
                row[slot] = NO_FEATURE
        if target < 0:
            number = NUMBERS if move == PASS else move % NUMBERS
            row[0] = layout.number_at + colour * (NUMBERS + 1) + number
        else:
            _target_features(layout, state, colour, target, row)
        if origin >= 0 and layout.has_steps:
            _step_features(
                layout, state, colour, origin, target, row[3 + 2 * layout.tracks_groups :]
            )
        if layout.looks_ahead:
            _effect_features(tables, state, move, row[slots - 3 :])


HOOKS = {hooks.features: features, hooks.move_features: move_features}
