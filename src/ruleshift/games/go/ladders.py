"""Ladders: whether a group that is short of liberties can be caught by a run of ataris."""

import numpy as np

from ruleshift.games.go.sets import (
    PARTS,
    Points,
    fill,
    first,
    get,
    next_to,
    next_to_two,
    nowhere,
    put,
    size,
)
from ruleshift.kernel import inline, kernel
from ruleshift.kernel.memory import Struct, stack_array

MAX_STEPS = 128
"""Enough for a ladder across the largest board. A longer chase counts as an escape."""
_LINES = Struct([(name, np.uint32, (MAX_STEPS + 1, PARTS)) for name in ("prey", "hunters")])
_lines_of = _LINES.view
_line_memory = stack_array(_LINES.dtype.itemsize, np.uint8)


@inline
def _any_in_atari(doubtful: Points, stones: Points, empty: Points, stride: int) -> bool:
    doubtful &= ~next_to_two(empty, stride)
    while doubtful:
        group = fill(first(doubtful), stones, stride)
        if size(next_to(group, stride) & empty) < 2:
            return True
        doubtful &= ~group
    return False


@inline
def _is_doomed(
    prey: Points, friends: Points, hunters: Points, empty: Points, sturdy: Points, stride: int
) -> bool:
    """Whether a group in atari is caught though it moves first.

    It escapes by reaching three liberties, or when it touches a hunter's group that is in atari.
    sturdy: hunters whose groups need no look at the first step.
    """
    lines, waiting, room = _lines_of(_line_memory()), 0, empty
    for _ in range(MAX_STEPS):
        empty = room & ~(prey | hunters)
        prey = fill(prey | next_to(prey, stride) & empty, friends, stride)
        around = next_to(prey, stride)
        ways = around & empty & ~prey
        count = size(ways)
        if count <= 2 and not _any_in_atari(around & hunters & ~sturdy, hunters, empty, stride):
            if count < 2:
                return True
            for atari in (first(ways), ways ^ first(ways)):
                put(lines.prey[waiting], prey)
                put(lines.hunters[waiting], hunters | atari)
                waiting += 1
        if not waiting:
            break
        waiting -= 1
        prey, hunters, sturdy = get(lines.prey[waiting]), get(lines.hunters[waiting]), nowhere()
    return False


@kernel
def read_ladders(
    friends: Points, hunters: Points, empty: Points, one: Points, two: Points, stride: int
) -> tuple[Points, Points, Points]:
    """Read out the groups of `friends` that are in `one` or `two`, which have so many liberties.

    Returns those that are caught whoever moves, those that are caught only if the hunters move
    first, and the ataris that catch a group with two liberties.
    """
    short, doomed, hanging, traps = friends & (one | two), nowhere(), nowhere(), nowhere()
    sturdy = hunters & ~one | next_to(hunters & ~(one | two), stride) & empty
    while short:
        prey = fill(first(short), short, stride)
        short ^= prey
        if next_to(prey, stride) & hunters & one:  # It can capture.
            continue
        ataris = next_to(prey, stride) & empty if prey & two else nowhere()
        while True:  # A group in atari is read once, with no stone added.
            atari = first(ataris)
            ataris ^= atari
            if _is_doomed(prey, friends, hunters | atari, empty, sturdy, stride):
                doomed, hanging, traps = doomed | prey & one, hanging | prey, traps | atari
            if not ataris:
                break
    return doomed, (hanging | friends & one) & ~doomed, traps
