"""A judgement of the whole board without search, written out point by point for the features.

Ladders are read, and their victims are prisoners. Then dragons are found; if some are hopeless,
they become prisoners too, and the dragons are found once more. Side 0 is the mover's.

    label: 0 where nobody holds the point, else (1 + its dragon's class) * KINDS + its kind
    marks: bits 0-3 and 4-7 the moods of each side's dragons that reach it, then the flags below
"""

from typing import Any

import numpy as np

from ruleshift.games.boards.padded import LANES
from ruleshift.games.go.dragons import (
    DRAGON_FIELDS,
    ONE_EYE,
    RIVALS,
    ROOMS,
    ROOMY,
    find_dragons,
    is_hopeless,
)
from ruleshift.games.go.groups import (
    HEADER_WORDS,
    NO_POINT,
    POINTS,
    bit_of,
    header_of,
    liberties,
    sides,
    stride_of,
    with_liberties,
)
from ruleshift.games.go.ladders import read_ladders
from ruleshift.games.go.sets import (
    PART_BITS,
    Points,
    fill,
    get,
    next_to,
    nowhere,
    only,
    paint_part,
    part_memory,
    put,
    size,
)
from ruleshift.kernel import Array, as_int, inline, kernel
from ruleshift.kernel.memory import Struct, stack_array

KINDS = 16
"""Of a point. Kinds 0 to 4 are living stones with 1 to 5 or more liberties."""
THREATENED = 5
"""Two liberties, and caught in a ladder if the mover does nothing about it."""
LAND = 6
"""Kinds 6 to 11 are empty: 2 for each step beyond the first from a stone, and 1 for eye space."""
HALF_EYE = 12
DOOMED, HANGING, SURROUNDED = 13, 14, 15
"""Prisoners: caught in a ladder whoever moves, caught if the mover acts now, and hopeless."""
UNSETTLED_CLASSES = ROOMY * ROOMS * RIVALS * 2
"""For each side. After those of both come the safe dragons, by side and by their level of eyes."""
CLASSES = 2 * UNSETTLED_CLASSES + 4
SAFE, UNSETTLED, WEAK, LARGE = 1, 2, 4, 8
MOODS, LARGE_STONES = 16, 4
JOINS, CUTS, VITAL, SAVES, TRAPS = (MOODS * MOODS << bit for bit in range(5))
"""Reached by two own dragons; by two of the enemy's; the vital point of one that is not safe; a
liberty of a hanging enemy next to a hanging friend; an atari that wins a ladder."""

SURVEY = Struct(
    [
        ("labels", np.uint16, (POINTS,)),
        ("marks", np.uint16, (POINTS,)),
        *DRAGON_FIELDS,
        ("lead", np.int64),  # the mover's, without komi
        ("doubt", np.int64),  # the points that could well change hands
    ]
)
survey_of = SURVEY.view
survey_memory = stack_array(SURVEY.dtype.itemsize, np.uint8)


@inline
def _paint(rules: Any, words: Array, points: Points, value: int) -> None:
    parts, start = part_memory(), stride_of(rules) + 1
    put(parts, points)
    for i in range(rules.span // PART_BITS):
        paint_part(words, start + i * PART_BITS, parts[i], value)


@inline
def _mood(found: Any, i: int) -> int:
    if found.eyes[i] >= ROOMY - 1:
        return SAFE
    weak = (found.eyes[i] <= ONE_EYE) & (found.room[i] < ROOMS - 1)
    return (WEAK if weak else UNSETTLED) | LARGE * (found.stones[i] >= LARGE_STONES)


@inline
def _class(found: Any, i: int) -> int:
    side, eyes = as_int(found.side[i]), as_int(found.eyes[i])
    if eyes >= ROOMY:
        return 2 * (UNSETTLED_CLASSES + side) + eyes - ROOMY
    shape = (side * ROOMY + eyes) * ROOMS + as_int(found.room[i])
    return (shape * RIVALS + as_int(found.rival[i])) * 2 + as_int(found.ally[i])


@inline
def _paint_dragons(rules: Any, found: Any) -> None:
    ours = theirs = joins = cuts = claimed = safe = nowhere()
    lead = 0
    for i in range(found.dragons):
        held, reach, side = get(found.held[i]), get(found.reach[i]), as_int(found.side[i])
        _paint(rules, found.labels, held, (1 + _class(found, i)) * KINDS)
        _paint(rules, found.marks, reach, _mood(found, i) * (MOODS if side else 1))
        if side:
            theirs, cuts = theirs | reach, cuts | theirs & reach
        else:
            ours, joins = ours | reach, joins | ours & reach
        claimed |= held
        lost = False
        if found.eyes[i] >= ROOMY:
            safe |= held
        else:
            lost = is_hopeless(found, i)
        lead += -size(held) if lost != bool(side) else size(held)
    _paint(rules, found.marks, joins, JOINS)
    _paint(rules, found.marks, cuts, CUTS)
    _paint(rules, found.marks, get(found.vital) & ~safe, VITAL)
    stones, space = get(found.living[0]) | get(found.living[1]), get(found.eye_space)
    # The mover gets the odd one of the points that nobody holds.
    found.lead = lead + (rules.cells - size(claimed)) % 2
    found.doubt = rules.cells - size(safe & (stones | space & get(found.near)))


@inline
def _paint_land(rules: Any, empty: Points, found: Any) -> None:
    land, halves = (get(found.land[0]) | get(found.land[1])) & empty, get(found.half_eyes)
    near, middle, space = get(found.near), get(found.middle), get(found.eye_space)
    _paint(rules, found.labels, land & halves, HALF_EYE)
    land &= ~halves
    _paint(rules, found.labels, land & near, LAND)
    _paint(rules, found.labels, land & middle, LAND + 2)
    _paint(rules, found.labels, land & ~(near | middle), LAND + 4)
    _paint(rules, found.labels, land & space, 1)


@inline
def _read_tactics(rules: Any, state: Array, found: Any) -> tuple[Points, Points, Points]:
    """Returns the doomed, the enemy's hanging groups, and the mover's threatened ones."""
    stride, (own, other, empty) = stride_of(rules), sides(rules, state)
    one, two = with_liberties(rules, state, 1), with_liberties(rules, state, 2)
    lost, at_risk, _ = read_ladders(own, other, empty, one, two, stride)
    won, hanging, traps = read_ladders(other, own, empty, one, two, stride)
    if header_of(state).ko != NO_POINT:
        hanging &= ~(one & next_to(only(bit_of(rules, header_of(state).ko)), stride))
    hostages = fill(next_to(at_risk, stride) & hanging, hanging, stride)
    _paint(rules, found.marks, next_to(hostages, stride), SAVES)
    _paint(rules, found.marks, traps, TRAPS)
    return lost | won, hanging, at_risk & two


@inline
def _add_liberties(rules: Any, state: Array, labels: Array) -> None:
    """Give a kind to the stones that have none yet."""
    for start in range(0, rules.span, LANES):
        for lane in range(LANES):
            point = rules.stride + np.uint64(1 + start + lane)
            free = np.uint16(liberties(state[point + np.uint64(HEADER_WORDS)]))
            kind = np.uint16(min(max(free, np.uint16(1)), np.uint16(THREATENED)) - 1)
            labels[point] |= np.uint16(0) if labels[point] & KINDS - 1 else kind


@kernel
def survey(rules: Any, state: Array, found: Any) -> None:
    """Fill `found`, a view of SURVEY."""
    start, (own, other, empty) = rules.stride + np.uint64(1), sides(rules, state)
    for first in range(0, rules.span, LANES):
        for lane in range(LANES):
            point = start + np.uint64(first + lane)
            found.labels[point] = found.marks[point] = 0
    doomed, hanging, threatened = _read_tactics(rules, state, found)
    stones, prisoners = own | other, doomed | hanging
    hopeless = find_dragons(rules, own, other, prisoners, found)
    if hopeless:
        prisoners ^= hopeless & stones  # Their own prisoners are set free.
        find_dragons(rules, own, other, prisoners, found)
    _paint_dragons(rules, found)
    _paint_land(rules, empty, found)
    _paint(rules, found.labels, prisoners & doomed, DOOMED)
    _paint(rules, found.labels, prisoners & hanging, HANGING)
    _paint(rules, found.labels, prisoners & ~(doomed | hanging), SURROUNDED)
    _paint(rules, found.labels, threatened & ~prisoners, THREATENED)
    _add_liberties(rules, state, found.labels)
