"""Dragons: groups that work together, with the land that they hold, and their chances to live.

An empty point goes to the colour whose living stones are nearer, and a prisoner to its captor. A
dragon is what is then joined up, also across diagonal and bamboo joints. Side 0 is the mover's.
"""

from typing import Any

import numpy as np

from ruleshift.games.go.groups import MAX_SIDE, stride_of
from ruleshift.games.go.sets import (
    PARTS,
    Points,
    fill_two,
    first,
    get,
    next_to,
    next_to_two,
    nowhere,
    put,
    size,
    twice,
)
from ruleshift.kernel import as_int, inline, kernel

MAX_DRAGONS = MAX_SIDE * MAX_SIDE
REACH = 4
"""The steps within which stones claim a point."""
ONE_EYE, LIKELY_ALIVE, ROOMY, TWO_EYES = 2, 4, 6, 7
"""Levels of `eyes`. Up to 4 they count half eyes; from ROOMY a dragon is taken to be safe."""
ROOMS, RIVALS = 5, 5
STRONG_RIVALS = 1
SAFE_STRENGTH = 10_000

DRAGON_FIELDS = [
    # For each dragon: its stones and land, and those with the points beside them.
    *((name, np.uint32, (MAX_DRAGONS, PARTS)) for name in ("held", "reach")),
    # For each side: its living stones and its land.
    *((name, np.uint32, (2, PARTS)) for name in ("living", "land")),
    # Points one step and two steps from the nearest stone.
    *((name, np.uint32, (PARTS,)) for name in ("near", "middle")),
    # Land that is eye space, that one move would make an eye, and where an eye can be split.
    *((name, np.uint32, (PARTS,)) for name in ("eye_space", "half_eyes", "vital")),
    ("dragons", np.int64),
    # room: the open points in its reach. rival: its weakest enemy neighbour, from safe to weaker
    # than itself. ally: whether it nearly touches a friend that is likely to live.
    *((name, np.uint16, (MAX_DRAGONS,)) for name in ("side", "eyes", "room", "rival", "ally")),
    *((name, np.uint16, (MAX_DRAGONS,)) for name in ("strength", "stones")),
]


@inline
def _claim_land(rules: Any, own: Points, other: Points, prisoners: Points, found: Any) -> None:
    stride, empty = stride_of(rules), get(rules.on_board) & ~(own | other)
    put(found.living[0], own & ~prisoners)
    put(found.living[1], other & ~prisoners)
    ours = next_to(own & ~prisoners, stride) & empty | other & prisoners
    theirs = next_to(other & ~prisoners, stride) & empty | own & prisoners
    put(found.near, ours | theirs)
    our_land = their_land = nowhere()
    for step in range(REACH):
        if step:
            ours, theirs = next_to(our_land, stride) & empty, next_to(their_land, stride) & empty
        if step == 1:
            put(found.middle, ours | theirs)
        our_land, their_land = our_land | ours & ~theirs, their_land | theirs & ~ours
        empty &= ~(ours | theirs)
    put(found.land[0], our_land)
    put(found.land[1], their_land)


@inline
def _joints(stones: Points, free: Points, stride: int) -> Points:
    """Pairs of free points, either of which would join the same two stones."""
    falling = stones & stones >> stride + 1 & free >> 1 & free >> stride
    rising = free & free >> stride + 1 & stones >> 1 & stones >> stride
    diagonal = falling << 1 | falling << stride | rising | rising << stride + 1
    across, down = free & stones << 1 & stones >> 1, free & stones << stride & stones >> stride
    bamboo = across & (across << stride | across >> stride) | down & (down << 1 | down >> 1)
    return diagonal | bamboo


@inline
def _on_corners(points: Points, edge: Points, stride: int) -> tuple[Points, Points]:
    """The points with one of these on a diagonal, and with two; the edge counts as one."""
    a, b = points << stride + 1, points << stride - 1
    c, d = points >> stride + 1, points >> stride - 1
    some = a | b | c | d
    return some | edge, twice(a, b, c, d) | some & edge


@inline
def _find_eyes(rules: Any, empty: Points, found: Any) -> None:
    stride, board = stride_of(rules), get(rules.on_board)
    edge = board & ~(board << 1 & board >> 1 & board << stride & board >> stride)
    space = halves = nowhere()
    for side in range(2):
        land = get(found.land[side])
        foreign = board & ~(land | get(found.living[side]))
        spoiled, false = _on_corners(get(found.living[1 - side]), edge, stride)
        shaky = spoiled & _on_corners(foreign, edge, stride)[1]
        space |= land & ~(false | shaky | next_to(foreign, stride))
        halves |= land & ~(false | next_to_two(foreign, stride))
    put(found.eye_space, space)
    put(found.half_eyes, halves & ~(space | next_to(space, stride)))
    # A stone here would cut the space: a fork, or a passage that is no part of a 2x2 block.
    left, right, up, down = space << 1, space >> 1, space << stride, space >> stride
    fork = left & right & (up | down) | up & down & (left | right)
    blocks = space & right & down & space >> stride + 1
    blocks |= blocks << 1
    passage = twice(left, right, up, down) & ~(blocks | blocks << stride)
    put(found.vital, space & empty & (fork | passage))


@inline
def _eye_level(space: Points, vital: Points, halves: Points, stride: int) -> tuple[int, int]:
    """The level of `eyes`, and the half eyes counted: two for a region, one for a vital point."""
    # Euler's formula counts the regions: runs along the rows, less the runs that join them.
    below = space & space >> stride
    regions = size(space & ~(space >> 1)) - size(below & ~(below >> 1))
    count = 2 * min(size(space), 1) + size(vital) + as_int(bool(halves))
    count += 2 * as_int(size(space) >= 7)
    if regions >= 2:
        return TWO_EYES, count
    return min(count, LIKELY_ALIVE) + as_int(count > 4) + as_int(count > 7), count


@inline
def _add_dragon(rules: Any, side: int, held: Points, free: Points, found: Any) -> None:
    stride, i = stride_of(rules), np.uint64(found.dragons)
    found.dragons += 1
    reach, space = (held | next_to(held, stride)) & get(rules.on_board), held & get(found.eye_space)
    put(found.held[i], held)
    put(found.reach[i], reach)
    vital, halves = held & get(found.vital), held & get(found.half_eyes)
    eyes, count = _eye_level(space, vital, halves, stride)
    found.side[i], found.eyes[i], found.strength[i] = side, eyes, SAFE_STRENGTH
    if eyes < ROOMY:
        stones, room = held & ~free, size(reach & free & ~space)
        found.stones[i], found.room[i] = size(stones), min(room // 2, 3) + as_int(room > 8)
        # In half liberties. Land further off could become liberties, and an eye wins races.
        found.strength[i] = size(next_to(stones, stride) & free) + size(reach & free) + 2 * count


@inline
def _list_dragons(rules: Any, empty: Points, free: Points, found: Any) -> None:
    stride, own, other = stride_of(rules), get(found.living[0]), get(found.living[1])
    ours, theirs = own | get(found.land[0]), other | get(found.land[1])
    our_ways = ours | _joints(own, empty | ours & free, stride)
    their_ways = theirs | _joints(other, empty | theirs & free, stride)
    found.dragons = 0
    while own | other:
        mine, yours = fill_two(first(own), our_ways, first(other), their_ways, stride)
        if mine:
            _add_dragon(rules, 0, mine & ours, free, found)
        if yours:
            _add_dragon(rules, 1, yours & theirs, free, found)
        own, other = own & ~mine, other & ~yours


@inline
def is_hopeless(found: Any, i: int) -> bool:
    cramped = found.room[i] <= (2 if found.eyes[i] < ONE_EYE else 1)
    alone = (found.rival[i] <= STRONG_RIVALS) & (found.ally[i] == 0)
    return bool((found.eyes[i] <= ONE_EYE) & cramped & alone)


@inline
def _meet_neighbours(i: int, free: Points, found: Any) -> None:
    reach, weakest, ally = get(found.reach[i]), 2 * SAFE_STRENGTH, False
    for j in range(found.dragons):
        shared, friend = reach & get(found.reach[j]), found.side[j] == found.side[i]
        hostile = bool(shared) & (not friend)
        weakest = min(weakest, as_int(found.strength[j]) if hostile else weakest)
        ally |= bool(shared & free) & friend & (j != i) & (found.eyes[j] >= LIKELY_ALIVE)
    weakest %= 2 * SAFE_STRENGTH  # No neighbour at all is as good as a very weak one.
    gap = weakest - as_int(found.strength[i])
    found.rival[i] = as_int(weakest < SAFE_STRENGTH) + (gap < 4) + as_int(gap < 2) + (gap < -1)
    found.ally[i] = ally


@kernel
def find_dragons(rules: Any, own: Points, other: Points, prisoners: Points, found: Any) -> Points:
    """Write the DRAGON_FIELDS. Returns what the hopeless dragons hold."""
    empty = get(rules.on_board) & ~(own | other)
    _claim_land(rules, own, other, prisoners, found)
    _find_eyes(rules, empty, found)
    free = empty | prisoners
    _list_dragons(rules, empty, free, found)
    hopeless = nowhere()
    for i in range(found.dragons):
        if found.eyes[i] < ROOMY:
            _meet_neighbours(i, free, found)
            if is_hopeless(found, i):
                hopeless |= get(found.held[i])
    return hopeless
